<?xml version="1.0" encoding="UTF-8"?>
<configuration>
  <!-- Keep the CapacityScheduler's policy out of the way: whatever fits a node starts at once. -->
  <property><name>yarn.scheduler.capacity.maximum-am-resource-percent</name><value>1</value></property>
  <property><name>yarn.scheduler.capacity.user-limit-factor</name><value>-1</value></property>
  <property><name>yarn.scheduler.capacity.schedule-asynchronously.enable</name><value>false</value></property>
  <property><name>yarn.scheduler.capacity.node-locality-delay</name><value>0</value></property>
  <property><name>yarn.scheduler.capacity.per-node-heartbeat.maximum-offswitch-assignments</name><value>100</value></property>

  <!-- Count cores as well as memory, as yarnsm does. -->
  <property><name>yarn.scheduler.capacity.resource-calculator</name><value>org.apache.hadoop.yarn.util.resource.DominantResourceCalculator</value></property>

  <!-- Leave this machine's users and secrets alone. -->
  <property><name>hadoop.user.group.static.mapping.overrides</name><value>yarn=hadoop;alice=users;bob=users;carol=users;dr.who=</value></property>
  <property><name>hadoop.http.authentication.signature.secret.file</name><value>${hadoop.tmp.dir}/no-secret</value></property>

  <!-- Scenarios call the protocols directly, so the servers need few threads. -->
  <property><name>yarn.resourcemanager.client.thread-count</name><value>1</value></property>
  <property><name>yarn.resourcemanager.scheduler.client.thread-count</name><value>1</value></property>
  <property><name>yarn.resourcemanager.resource-tracker.client.thread-count</name><value>1</value></property>

  <property><name>yarn.node-attribute.fs-store.root-dir</name><value>file://${hadoop.tmp.dir}/attributes</value></property>
  <property><name>yarn.nodemanager.log-dirs</name><value>${hadoop.tmp.dir}/logs</value></property>
  <property><name>yarn.nodemanager.container-monitor.enabled</name><value>false</value></property>
</configuration>
