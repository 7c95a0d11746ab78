<test-run result="Failed">
  <test-suite type="Assembly" name="C:\build\7\Shop.dll" result="Failed" site="Child">
    <test-suite type="TestFixture" name="Cart" result="Failed" site="Child">
      <test-case name="Adds" fullname="Shop.Cart.Adds" result="Passed" duration="0,5"/>
      <test-case name="Totals(3)" fullname="Shop.Cart.Totals(3)" result="Failed" label="Error">
        <failure><message>3 is not 4</message><stack-trace>at Totals()</stack-trace></failure>
      </test-case>
      <test-case name="Refunds" fullname="Shop.Cart.Refunds" result="Inconclusive"/>
    </test-suite>
  </test-suite>
</test-run>
