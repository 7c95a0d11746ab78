<assemblies>
  <assembly name="/build/7/Shop.dll" total="3">
    <errors/>
    <collection name="Cart">
      <test name="Shop.Cart.Adds" type="Shop.Cart" method="Adds" result="Pass" time="0.5"/>
      <test name="adds up" type="Shop.Cart" method="Totals" result="Fail">
        <failure><message>3 is not 4</message><stack-trace>at Totals()</stack-trace></failure>
      </test>
      <test name="Shop.Cart.Refunds" type="Shop.Cart" method="Refunds" result="Skip"/>
    </collection>
  </assembly>
</assemblies>
