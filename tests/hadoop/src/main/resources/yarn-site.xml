<?xml version="1.0" encoding="UTF-8"?>
<configuration>
  <!-- Listen on loopback only. -->
  <property><name>yarn.resourcemanager.hostname</name><value>localhost</value></property>
  <property><name>yarn.resourcemanager.bind-host</name><value>127.0.0.1</value></property>
  <property><name>yarn.nodemanager.hostname</name><value>localhost</value></property>
  <property><name>yarn.nodemanager.bind-host</name><value>127.0.0.1</value></property>

  <!-- Run whatever the state of the disk, and forget finished applications at once. -->
  <property><name>yarn.nodemanager.disk-health-checker.enable</name><value>false</value></property>
  <property><name>yarn.nodemanager.log.retain-seconds</name><value>0</value></property>
</configuration>
