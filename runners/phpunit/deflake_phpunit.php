<?php
// deflake's plugin for PHPUnit. PHP runs it before every script, and it edits the arguments of the one that is PHPUnit.

namespace Deflake;

// Removes an option that takes a value, and returns the last value.
function take(array &$words, string $option): ?string
{
    $value = null;
    for ($at = 1; $at < count($words);) {
        if ($words[$at] === $option) {
            $value = array_splice($words, $at, 2)[1] ?? null;
        } elseif (strpos($words[$at], "$option=") === 0) {
            $value = substr(array_splice($words, $at, 1)[0], strlen($option) + 1);
        } else {
            $at++;
        }
    }
    return $value;
}

// The text of the configuration file without its comments, and its folder.
function configuration(array $words): array
{
    $named = take($words, '--configuration') ?? take($words, '-c') ?? '.';
    foreach (['', '/phpunit.xml', '/phpunit.dist.xml', '/phpunit.xml.dist'] as $name) {
        if (is_file($named . $name) && !in_array('--no-configuration', $words)) {
            return [preg_replace('/<!--.*?-->/s', '', file_get_contents($named . $name)), dirname(realpath($named . $name))];
        }
    }
    return ['', '.'];
}

function absolute(string $path, string $folder): string
{
    return preg_match('~^(?:[a-z]:)?[/\\\\]~i', $path) ? $path : "$folder/$path";
}

// Null where the user's own cannot be made part of a larger one: it has a shorthand for data sets, or rare delimiters or flags.
function filter(array $request, ?string $own): ?string
{
    $named = $request['pattern'] === '' ? '(?!)' : "(?:{$request['pattern']})$";
    if ($request['mode'] === 'only') {
        return "/^$named/D";
    }
    if (preg_match('~^/(.*)/([imsx]*)$~s', $own ?? '//', $found)) {
        return "/^(?!$named)(?s:.*)(?$found[2]:$found[1])/D";
    }
    return preg_match('/^\W|[#@]/', $own) ? null : "/^(?!$named)(?s:.*)(?i:" . str_replace('/', '\\/', $own) . ')/D';
}

function select(array &$words, array $request): void
{
    $own = take($words, '--filter');
    $filter = filter($request, $own) ?? $own;
    array_splice($words, 1, 0, ['--filter', $filter]);
    if ($request['mode'] === 'only') {
        $words = array_values(preg_grep('/^--(stop-on-|no-coverage)/', $words, PREG_GREP_INVERT));
        array_splice($words, 1, 0, ['--no-coverage']);
    }
    if ($request['in_order']) {
        take($words, '--order-by');
        take($words, '--random-order-seed');
        $words = array_values(array_diff($words, ['--random-order', '--reverse-order']));
        $seed = $request['order_seed'];
        array_splice($words, 1, 0, $seed === null ? ['--order-by=default'] : ['--order-by=random', "--random-order-seed=$seed"]);
    }
}

// So that tests, and the programs that they start, see nothing of us.
function restore_environment(array $request): void
{
    $own = str_replace($request['added'], '', (string) getenv('PHP_INI_SCAN_DIR'));
    putenv($own === '' ? 'PHP_INI_SCAN_DIR' : "PHP_INI_SCAN_DIR=$own");
    unset($_SERVER['PHP_INI_SCAN_DIR'], $_ENV['PHP_INI_SCAN_DIR']);
    if ($own !== '') {
        $_SERVER['PHP_INI_SCAN_DIR'] = $own;
    }
}

// Whether it has ended with no failure that would stop the script.
function must_halt(array $request, string $path): bool
{
    $report = is_file($path) ? file_get_contents($path) : '';
    return preg_match($request['halts_anyway'] ? '/<testsuites/' : '/<testcase/', $report) && !preg_match('/<(failure|error)\b/', $report);
}

function launch(array $words): array
{
    $request = json_decode(file_get_contents(__DIR__ . '/request.json'), true);
    restore_environment($request);
    $stem = "{$request['folder']}/phpunit-" . ($process = getmypid());
    file_put_contents("$stem.account", ''); // It stays empty if PHP is killed.
    [$settings, $folder] = configuration($words);
    $is_set = function (string $flags, string $attributes) use ($words, $settings): bool {
        return preg_grep("/^--$flags/", $words) || preg_match("/\\b$attributes\\w*\\s*=\\s*.(?:true|1)/", $settings);
    };
    $account = ['cwd' => getcwd(), 'finished' => !$is_set('stop-on-', 'stopOn'), 'other_checks' => $is_set('fail-on-', 'failOn')];

    // PHPUnit writes one JUnit report, so the user's is a copy of ours.
    $own = take($words, '--log-junit');
    $own = $own === null ? null : absolute($own, getcwd());
    if ($own === null && preg_match('/<(?:junit\b[^>]*outputFile|log\b(?=[^>]*"junit")[^>]*target)="([^"]+)"/', $settings, $found)) {
        $own = in_array('--no-logging', $words) ? null : absolute($found[1], $folder);
    }
    array_splice($words, 1, 0, ['--log-junit', "$stem.xml"]);
    if ($request['mode'] !== 'all') {
        select($words, $request);
    }
    register_shutdown_function(function () use ($request, $stem, $account, $own, $process) {
        if (getmypid() !== $process) {
            return;
        }
        if ($own !== null && is_file("$stem.xml") && (is_dir(dirname($own)) || mkdir(dirname($own), 0777, true))) {
            copy("$stem.xml", $own);
            $account['outputs'] = [$own];
        }
        $account['halted'] = $request['halts_script'] && must_halt($request, "$stem.xml");
        // A function of the project's may yet end PHP with a code of its own. One that is registered now runs after all.
        file_put_contents("$stem.account", json_encode(['other_checks' => true] + $account));
        register_shutdown_function('file_put_contents', "$stem.account", json_encode($account));
        if ($account['halted']) {
            register_shutdown_function(function () {
                exit(1);
            });
        }
    });
    return $words;
}

if (preg_match('/^phpunit(?:-[\d.]+)?(?:\.phar)?$/', basename($_SERVER['argv'][0] ?? '')) && !in_array('--version', $_SERVER['argv'])) {
    $argv = $_SERVER['argv'] = launch($_SERVER['argv']);
    $argc = $_SERVER['argc'] = count($argv);
}
