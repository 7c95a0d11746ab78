"""Bad days, one at a time and then beside another project's good one."""

import json
import statistics
import threading
from concurrent.futures import ThreadPoolExecutor

from measuring import PULL, Project, Server, pytorch_list, results


def show(what, cost):
    print(f"{what:78}{cost[0] * 1000:9.1f} ms{cost[1]:6.0f} MiB", flush=True)


def encoded(body):
    return json.dumps(body).encode()


def with_history(server, name, tests, runs=3):
    project = Project(server, name)
    for number in range(runs):
        project.upload(results(range(tests)) + results([number], prefix="added"))
    return project


def in_variants(count):
    return encoded([result for n in range(count) for result in results(range(2), "failed", variant=f"v{n}")])


def with_patterns(server, name):
    project = with_history(server, name, 90_000, 1)
    for number in range(10):
        server.call("POST", project.path + "/disabled", {"match": "pattern", "name": f"test_{number + 1}00?"})
    return project


def one_at_a_time(binary, folder):
    with Server(binary, folder) as server:
        project, all_fail = with_history(server, "fails", 16_000), encoded(results(range(16_000), "failed"))
        show("A preview in which all of 16,000 tests fail", project.measure_upload(all_fail, "/verdicts", **PULL))
        show("The upload of that", project.measure_upload(all_fail, commit="bad", **PULL))
        show("Its commit's page", server.measure("GET", "/projects/fails/commits/bad"))
        terse = encoded(
            [{"suite": result["suite"], "name": result["name"], "status": "failed"} for result in results(range(4500))]
        )
        show(f"A preview of {len(terse) // 1000} KB, all failures", project.measure_upload(terse, "/verdicts", **PULL))
        for runs in 100, 1000:
            project = with_history(server, f"history-{runs}", 2000, runs)
            broken = results(range(2000)) + results(range(19), "failed", "new")
            costs = [project.measure_upload(broken) for _ in range(3)]
            show(f"19 new tests, broken on trunk, after {runs:,} runs", max(costs))
        project = with_patterns(server, "patterns")
        for name in "json", "client":
            costs = [
                server.send("GET", project.path + "/disabled", format=name, platform="linux")[2] for _ in range(21)
            ]
            show(
                f"The list as {name}, with 10 patterns over 90,000 tests", (statistics.median(costs), server.peak_mib())
            )
        for count in 500, 5000:
            project = with_history(server, f"import-{count}", 10 * count, 1)
            show(
                f"An import of {count:,} entries",
                server.measure("POST", project.path + "/disabled/import", pytorch_list(range(count))),
            )
        for count in 500, 5000:
            show(
                f"A run of {count:,} variants", Project(server, f"variants-{count}").measure_upload(in_variants(count))
            )
        for count in 2000, 20_000:
            project = Project(server, f"csv-{count}")
            server.call("PATCH", project.path + "/settings", {"incident_tests": 1_000_000})
            project.upload(results(range(count), "failed") + results(range(count)))
            show(f"A CSV of {count:,} flaky tests", server.measure("GET", project.path + "/flaky", format="csv"))


def mixed(binary, folder, database=None):
    with Server(binary, folder, database) as server:
        bad, good = with_history(server, "bad", 16_000), with_patterns(server, "good")
        all_fail, variants, imported = (
            encoded(results(range(16_000), "failed")),
            in_variants(5000),
            encoded(pytorch_list(range(5000))),
        )
        shards = [encoded(results(range(shard, 90_000, 40))) for shard in range(40)]
        troubles = [
            lambda: server.send("POST", bad.path + "/runs", all_fail, **bad.run_of(commit="bad", **PULL)),
            lambda: server.send("POST", bad.path + "/runs", all_fail, **bad.run_of()),
            lambda: server.send("POST", bad.path + "/verdicts", all_fail, **bad.run_of(**PULL)),
            lambda: server.send("POST", bad.path + "/runs", variants, **bad.run_of()),
            lambda: server.send("POST", bad.path + "/disabled/import", imported),
            lambda: server.send("GET", "/projects/bad/commits/bad"),
            lambda: server.send("GET", bad.path + "/tests", format="csv"),
        ]
        stopping = threading.Event()

        def keep_making(trouble):
            while not stopping.is_set():
                trouble()

        def job(commit, shard):
            where = {"platform": "linux", "shard": f"{shard + 1}/40"}
            return {
                "list": server.send("GET", good.path + "/disabled", format="client", **where),
                "upload": server.send(
                    "POST", good.path + "/runs", shards[shard], **good.run_of(commit=commit, **where)
                ),
                "health": server.send("GET", "/healthz"),
            }

        def pipelines(title):
            with ThreadPoolExecutor(40) as pool:
                jobs = [done for number in range(5) for done in pool.map(job, [f"{title[0]}{number}"] * 40, range(40))]
            print(f"40 shards at once, five times, {title}:")
            for kind in jobs[0]:
                times = [done[kind][2] * 1000 for done in jobs]
                failed = sum(done[kind][0] >= 400 for done in jobs)
                median = statistics.median(times)
                print(f"  {kind:8} median {median:7.1f} ms, slowest {max(times):7.1f} ms, {failed} failed", flush=True)

        pipelines("alone")
        troubles[0]()
        with ThreadPoolExecutor(len(troubles)) as makers:
            made = [makers.submit(keep_making, trouble) for trouble in troubles]
            try:
                pipelines("beside another project's worst day")
            finally:
                stopping.set()
            for maker in made:
                maker.result()
