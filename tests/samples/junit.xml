<?xml version="1.0" encoding="UTF-8"?>
<testsuites>
  <testsuite name="shop.CartTest" tests="4" failures="1" skipped="1">
    <testcase classname="shop.CartTest" name="addsAnItem" time="0.25"/>
    <testcase classname="shop.CartTest" name="totals" time="1.5">
      <failure message="expected 3 but was 4" type="AssertionError">at shop.CartTest.totals(CartTest.java:20)</failure>
    </testcase>
    <testcase classname="shop.CartTest" name="paysInCafé" time="0.5">
      <flakyFailure message="timed out"><stackTrace><![CDATA[at shop.Till.wait(Till.java:7)]]></stackTrace></flakyFailure>
    </testcase>
    <testcase classname="shop.CartTest" name="refunds"><skipped/></testcase>
  </testsuite>
</testsuites>
