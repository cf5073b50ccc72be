<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="xqconform" tests="39" failures="0" errors="0" skipped="9" time="5.749">
  <testsuite name="endpoint" tests="39" failures="0" errors="0" skipped="9" time="5.728" timestamp="2026-12-26T09:44:05">
    <properties>
      <property name="vendor" value="Zoo: redemptions-only 1"></property>
      <property name="level" value="full"></property>
      <property name="seed" value="1"></property>
    </properties>
    <testcase name="endpoint/any-text" classname="endpoint" time="1.636"></testcase>
    <testcase name="endpoint/clean" classname="endpoint" time="0.026"></testcase>
    <testcase name="endpoint/distinct-concurrent" classname="endpoint" time="1.637"></testcase>
    <testcase name="endpoint/distinct-look-alike" classname="endpoint" time="1.637"></testcase>
    <testcase name="endpoint/distinct-same-type" classname="endpoint" time="1.637"></testcase>
    <testcase name="endpoint/distinct-twins" classname="endpoint" time="1.637"></testcase>
    <testcase name="endpoint/duplicate-concurrent" classname="endpoint" time="1.637"></testcase>
    <testcase name="endpoint/duplicate-immediate" classname="endpoint" time="1.636"></testcase>
    <testcase name="endpoint/duplicate-interleaved" classname="endpoint" time="1.637"></testcase>
    <testcase name="endpoint/duplicate-out-of-order" classname="endpoint" time="1.637"></testcase>
    <testcase name="endpoint/duplicate-sequential" classname="endpoint" time="1.637"></testcase>
    <testcase name="endpoint/duplicate-signed-later" classname="endpoint" time="1.635"></testcase>
    <testcase name="endpoint/generated-lives" classname="endpoint" time="0.67"></testcase>
    <testcase name="endpoint/gone-never" classname="endpoint" time="1.637"></testcase>
    <testcase name="endpoint/gone-pause-resume" classname="endpoint" time="1.637"></testcase>
    <testcase name="endpoint/loss-hang-up" classname="endpoint" time="1.637"></testcase>
    <testcase name="endpoint/loss-kill" classname="endpoint" time="0.67"></testcase>
    <testcase name="endpoint/loss-outage" classname="endpoint" time="1.258"></testcase>
    <testcase name="endpoint/loss-outage-copies" classname="endpoint" time="1.258"></testcase>
    <testcase name="endpoint/old-event" classname="endpoint" time="1.636"></testcase>
    <testcase name="endpoint/order-ahead-of-issue" classname="endpoint" time="0">
      <skipped message="Not applicable: The endpoint does not subscribe to voucher.issued."></skipped>
    </testcase>
    <testcase name="endpoint/order-back-and-forth" classname="endpoint" time="0">
      <skipped message="Not applicable: The endpoint does not subscribe to voucher.suspended."></skipped>
    </testcase>
    <testcase name="endpoint/order-concurrent" classname="endpoint" time="0.001">
      <skipped message="Not applicable: The vendor keeps no status."></skipped>
    </testcase>
    <testcase name="endpoint/order-hours-apart" classname="endpoint" time="0.006">
      <skipped message="Not applicable: The endpoint never gets two such events of one voucher."></skipped>
    </testcase>
    <testcase name="endpoint/order-late-retry" classname="endpoint" time="1.637"></testcase>
    <testcase name="endpoint/order-redemptions" classname="endpoint" time="1.637"></testcase>
    <testcase name="endpoint/order-to-voided" classname="endpoint" time="0">
      <skipped message="Not applicable: The endpoint does not subscribe to voucher.voided."></skipped>
    </testcase>
    <testcase name="endpoint/own-call" classname="endpoint" time="0">
      <skipped message="Not applicable: No client is configured."></skipped>
    </testcase>
    <testcase name="endpoint/prompt-answers" classname="endpoint" time="1.636"></testcase>
    <testcase name="endpoint/retention-expiry" classname="endpoint" time="1.02"></testcase>
    <testcase name="endpoint/retention-filler" classname="endpoint" time="0.554"></testcase>
    <testcase name="endpoint/retention-restart" classname="endpoint" time="0.67"></testcase>
    <testcase name="endpoint/retry-after" classname="endpoint" time="1.636">
      <skipped message="Not applicable: The endpoint sent no Retry-After."></skipped>
    </testcase>
    <testcase name="endpoint/second-delivery-id" classname="endpoint" time="0.55"></testcase>
    <testcase name="endpoint/signature" classname="endpoint" time="0.55"></testcase>
    <testcase name="endpoint/sponsor-redemptions" classname="endpoint" time="0">
      <skipped message="Not applicable: The endpoint does not book sponsor redemptions."></skipped>
    </testcase>
    <testcase name="endpoint/sub-second" classname="endpoint" time="0.001">
      <skipped message="Not applicable: The vendor keeps no status."></skipped>
    </testcase>
    <testcase name="endpoint/tolerant" classname="endpoint" time="0.55"></testcase>
    <testcase name="endpoint/whole-life" classname="endpoint" time="1.637"></testcase>
  </testsuite>
</testsuites>
