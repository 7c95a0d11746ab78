"""The SDK's own VSTest, with a small adapter: xUnit, NUnit and MSTest come only from NuGet's registry."""

from example import TOOLS, Change, Example

ADAPTER = """
using System.Reflection;
using Microsoft.VisualStudio.TestPlatform.ObjectModel;
using Microsoft.VisualStudio.TestPlatform.ObjectModel.Adapter;
using Microsoft.VisualStudio.TestPlatform.ObjectModel.Logging;

public class FactAttribute(string row = "") : Attribute { public string Row => row; }

[FileExtension(".dll"), DefaultExecutorUri(Id), ExtensionUri(Id)]
public class Adapter : ITestDiscoverer, ITestExecutor {
  const string Id = "executor://shop";
  static IEnumerable<(TestCase, MethodInfo)> Tests(IEnumerable<string> sources) =>
    from type in typeof(Adapter).Assembly.GetTypes() from method in type.GetMethods()
    let fact = method.GetCustomAttribute<FactAttribute>() where fact != null
    select (new TestCase($"{type.FullName}.{method.Name}{fact.Row}", new Uri(Id), sources.First())
            { DisplayName = method.Name + fact.Row }, method);

  public void DiscoverTests(IEnumerable<string> sources, IDiscoveryContext context, IMessageLogger log,
                            ITestCaseDiscoverySink sink) {
    foreach (var (test, _) in Tests(sources)) sink.SendTestCase(test);
  }
  public void RunTests(IEnumerable<string> sources, IRunContext context, IFrameworkHandle handle) {
    var filter = context.GetTestCaseFilter(["FullyQualifiedName"], _ => TestCaseProperties.FullyQualifiedName);
    foreach (var (test, method) in Tests(sources)) {
      if (filter != null && !filter.MatchTestCase(test, _ => test.FullyQualifiedName)) continue;
      var result = new TestResult(test) { Outcome = TestOutcome.Passed };
      try { method.Invoke(null, null); }
      catch (TargetInvocationException error) {
        result.Outcome = TestOutcome.Failed;
        result.ErrorMessage = error.InnerException.Message;
      }
      handle.RecordResult(result);
      if (result.Outcome == TestOutcome.Failed && Environment.GetEnvironmentVariable("STOPS") != null) break;
    }
  }
  public void RunTests(IEnumerable<TestCase> tests, IRunContext context, IFrameworkHandle handle) =>
    RunTests([tests.First().Source], context, handle);
  public void Cancel() {}

  public static void Step(string name) {
    var step = System.Diagnostics.Process.Start(Environment.GetEnvironmentVariable("STEP"), name);
    step.WaitForExit();
    if (step.ExitCode != 0) throw new Exception("no answer");
  }
}
"""
ROW = '("a&b|c",1)'
CART = r"""
namespace Shop;
public class CartTest {
  [Fact]
  public static void Flaky() { Adapter.Step("flaky"); }
  [Fact("(\"a&b|c\",1)")]
  public static void Odd() { Adapter.Step("odd"); }
  [Fact]
  public static void Pass() { Adapter.Step("pass"); }
  [Fact]
  public static void PassMore() { Adapter.Step("pass_more"); }
  [Fact]
  public static void Last() { Adapter.Step("last"); }
}
"""
USER = """
namespace Shop;
public class UserTest {
  [Fact]
  public static void Flaky() { Adapter.Step("namesake"); }
}
"""
PROJECT = """
<Project Sdk="Microsoft.NET.Sdk">
  <PropertyGroup>
    <TargetFramework>net10.0</TargetFramework>
    <AssemblyName>Shop.TestAdapter</AssemblyName>
    <ImplicitUsings>enable</ImplicitUsings>
    <IsTestProject>true</IsTestProject>
    <GenerateDependencyFile>false</GenerateDependencyFile>
    <NuGetAudit>false</NuGetAudit>
    <VSTestTestAdapterPath>bin</VSTestTestAdapterPath>
  </PropertyGroup>
  <ItemGroup>
    <Reference Include="$(MSBuildExtensionsPath)Microsoft.VisualStudio.TestPlatform.ObjectModel.dll" Private="false"/>
  </ItemGroup>
</Project>
"""
FEWER = """<RunSettings><RunConfiguration>
<TestCaseFilter>FullyQualifiedName!~More</TestCaseFilter>
</RunConfiguration></RunSettings>"""


def prepare(shop):
    root = TOOLS / "dotnet/lib/dotnet"
    shop.environment |= {"DOTNET_ROOT": root, "DOTNET_CLI_TELEMETRY_OPTOUT": 1, "DOTNET_CLI_HOME": shop.folder.parent}
    shop.environment |= {"DOTNET_GENERATE_ASPNET_CERTIFICATE": "false", "DOTNET_CLI_WORKLOAD_UPDATE_NOTIFY_DISABLE": 1}
    shop.environment |= {"MSBUILDDISABLENODEREUSE": 1, "UseSharedCompilation": "false"}
    shop.environment["PATH"] += f":{root}"


EXAMPLE = Example(
    runner="dotnet",
    command=["dotnet", "test"],
    files={
        "Shop.csproj": PROJECT,
        "nuget.config": "<configuration><packageSources><clear/></packageSources></configuration>",
        "Adapter.cs": ADAPTER,
        "CartTest.cs": CART,
        "UserTest.cs": USER,
    },
    names={"pass": "Pass", "odd": "Odd" + ROW, "flaky": "Flaky"},
    settings=Change({"fewer.runsettings": FEWER}, ["--settings", "fewer.runsettings"]),
    fail_fast=Change(variables={"STOPS": "1"}),
    build_error=Change({"New.cs": "does not compile"}),
    own_reports=Change(words=["--logger", "trx;LogFileName=all.trx"]),
    reported={"TestResults/all.trx": 'outcome="Failed"'},
    runs_again=True,
    is_slow=True,
    prepare=prepare,
)
pytestmark = EXAMPLE.mark


def test_skipping_keeps_the_users_own_filter(shop):
    command = [*shop.command, "--filter", "FullyQualifiedName~Flaky|FullyQualifiedName~Last"]
    assert shop.run("--skip-disabled", "--partial", command=command) == ["last", "namesake"]
