# deflake's plugin for RSpec: selects exact examples, and records them. It leaves the user's formatters in place.

module Deflake
  # Another Ruby reads it. Loaded here, the library would let code pass that forgets to require it.
  reader = [RbConfig.ruby, '--disable-gems', '-rjson', '-e', 'STDOUT.binmode << Marshal.dump(JSON.parse(File.binread(ARGV[0])))']
  REQUEST = Marshal.load(IO.popen({ 'RUBYOPT' => nil }, [*reader, File.join(__dir__, 'request.json')], 'rb', &:read))
  # What .rspec requires comes before us.
  LOADED_EARLIER = $LOADED_FEATURES.drop_while { |path| !path.end_with?('/rspec/core.rb') }.grep(/\.rb\z/).grep_v(%r{/rspec/(core|support)\b})
  ROOT = Dir.pwd
  ONLY = REQUEST['mode'] == 'only'
  PLACES = REQUEST['tests'].each_with_index.to_h { |test, place| [test.values_at('suite', 'name'), place] }

  # So that examples, and the programs that they start, see nothing of us.
  own = ENV['SPEC_OPTS'].to_s.sub(REQUEST['options'], '').strip
  ENV['SPEC_OPTS'] = own.empty? ? nil : own

  def self.file_of(example)
    File.expand_path(example.metadata[:rerun_file_path], ROOT).delete_prefix("#{ROOT}/")
  end

  # An example without a description gets one from its last matcher, and only by running. So it goes by its number.
  def self.identity(example)
    example.metadata[:deflake_identity] ||= begin
      group = example.example_group
      unnamed = ->(one) { one.metadata[:description_args].join.empty? }
      name = unnamed[example] ? "#{group.metadata[:full_description]} (example #{group.examples.select(&unnamed).index(example) + 1})" : example.full_description
      [file_of(example).sub(%r{\.[^/.]*\z}, '').tr('/', '.'), text(name).strip]
    end
  end

  def self.text(value)
    value.to_s.dup.force_encoding('UTF-8').scrub
  end

  # A group goes where the last of its examples is wanted.
  module Order
    def self.order(items)
      items.sort_by { |item| (item.respond_to?(:descendants) ? item.descendants.flat_map(&:examples) : [item]).map { |one| PLACES.fetch(Deflake.identity(one), -1) }.max || -1 }
    end
  end

  class Launch
    attr_reader :problems
    attr_writer :has_checks_at_exit

    def initialize
      @stem = File.join(REQUEST['folder'], "rspec-#{Process.pid}")
      @results = []
      @problems = []
      @account = { cwd: Dir.pwd, problems: @problems }
      File.write("#{@stem}.account", '') # It stays empty if Ruby is killed.
    end

    def example_finished(notification)
      example = notification.example
      result = example.execution_result
      suite, name = Deflake.identity(example)
      entry = { suite: suite, name: name, file: Deflake.file_of(example), definition: example.id, status: result.status, duration: result.run_time }
      if result.status == :failed
        entry[:message] = Deflake.text("#{result.exception.class}: #{result.exception.message}")
        entry[:trace] = Deflake.text(RSpec::Core::Notifications::ExampleNotification.for(example).fully_formatted(1, RSpec::Core::Notifications::NullColorizer))
      end
      @results << entry
    end

    # Returns the exit code.
    def finish(code, config)
      require 'json'
      @has_checks_at_exit ||= !code.zero? && LOADED_EARLIER.any? { |path| File.file?(path) && File.binread(path).match?(/^[^#\n]*\b(at_exit|END *\{)/) }
      halted = REQUEST['halts_script'] && code.zero? && (REQUEST['halts_anyway'] || !@results.empty?)
      outputs = config.formatters.map { |one| one.respond_to?(:output) && one.output.respond_to?(:path) && one.output.path }
      outputs << config.example_status_persistence_file_path
      @account.update(finished: @results.size >= RSpec.world.example_count, halted: halted, failure_codes: [config.failure_exit_code])
      @account.update(other_checks: defined?(SimpleCov) ? true : @has_checks_at_exit, outputs: outputs.grep(String).map { |path| File.expand_path(path) })
      @account[:seeds] = { order: config.seed } if config.seed_used?
      File.write("#{@stem}.json", JSON.generate(results: @results))
      File.write("#{@stem}.account", JSON.generate(@account))
      halted ? 1 : code
    end
  end

  LAUNCH = Launch.new

  RSpec::Core::FilterManager.prepend(Module.new do
    # A retry is for what has failed, whatever --only-failures would now say.
    def prune(examples)
      return super if REQUEST['mode'] == 'all'

      (ONLY ? examples : super).select { |example| PLACES.key?(Deflake.identity(example)) == ONLY }
    end
  end)

  RSpec::Core::Reporter.prepend(Module.new do
    def notify_non_example_exception(error, context)
      LAUNCH.problems << Deflake.text("#{context} #{error.class}: #{error.message}")[0, 500]
      super
    end
  end)

  RSpec::Core::Runner.prepend(Module.new do
    def run_specs(groups)
      configuration.reporter.register_listener(LAUNCH, :example_finished)
      if ONLY
        configuration.force(fail_fast: false)
        SimpleCov.pid = nil if defined?(SimpleCov) # It then checks no threshold, and writes no report.
      end
      return LAUNCH.finish(super, configuration) unless REQUEST['in_order']

      configuration.ordering_registry.define_singleton_method(:fetch) { |*| Order }
      LAUNCH.finish(super(Order.order(groups)), configuration)
    end
  end)

  # It ends without a run if a file cannot be loaded.
  at_exit { LAUNCH.finish(1, RSpec.configuration) if RSpec.world.non_example_failure }

  # A handler may fail the process, or wait for the examples to pass before it checks anything, as Minitest's does.
  [Object, Kernel.singleton_class].each do |owner|
    owner.prepend(Module.new do
      def at_exit
        LAUNCH.has_checks_at_exit = true
        super
      end
      private :at_exit if owner == Object
    end)
  end
end
