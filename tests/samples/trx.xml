<?xml version="1.0" encoding="utf-8"?>
<TestRun xmlns="http://microsoft.com/schemas/VisualStudio/TeamTest/2010">
  <Results>
    <UnitTestResult testId="1" testName="Adds" duration="00:00:01.2500000" outcome="Passed"/>
    <UnitTestResult testId="2" testName="Totals" outcome="Failed">
      <InnerResults>
        <UnitTestResult testId="2" testName="Totals" dataRowInfo="0" outcome="Passed"/>
        <UnitTestResult testId="2" testName="Totals" dataRowInfo="1" outcome="Failed">
          <Output><ErrorInfo><Message>3 is not 4</Message><StackTrace>at Totals()</StackTrace></ErrorInfo></Output>
        </UnitTestResult>
      </InnerResults>
    </UnitTestResult>
    <UnitTestResult testId="3" testName="Refunds" outcome="NotExecuted"/>
  </Results>
  <TestDefinitions>
    <UnitTest id="1"><TestMethod className="Shop.Cart, Shop, Version=1.2.0.0" name="Adds"/></UnitTest>
    <UnitTest id="2"><TestMethod className="Shop.Cart" name="Totals"/></UnitTest>
    <UnitTest id="3"><TestMethod className="Shop.Till" name="Refunds"/></UnitTest>
  </TestDefinitions>
  <ResultSummary outcome="Failed"/>
</TestRun>
