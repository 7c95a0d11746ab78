<testng-results>
  <suite name="Shop">
    <test name="firefox">
      <class name="shop.Cart">
        <test-method is-config="true" name="setUp" status="PASS"/>
        <test-method name="pays" signature="pays()[instance:shop.Cart@1f]" status="SKIP" retried="true">
          <exception class="java.io.IOException"><message>reset</message></exception>
        </test-method>
        <test-method name="pays" signature="pays()[instance:shop.Cart@1f]" status="PASS" duration-ms="12"/>
        <test-method name="totals" status="FAIL">
          <params><param index="0"><value>shop.Item@3ab</value></param><param index="1"><value>2</value></param></params>
        </test-method>
      </class>
    </test>
  </suite>
</testng-results>
