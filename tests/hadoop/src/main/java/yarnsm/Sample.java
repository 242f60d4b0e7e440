package yarnsm;

import java.nio.file.Files;
import java.nio.file.Path;
import java.security.PrivilegedExceptionAction;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.TimeUnit;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileUtil;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.apache.hadoop.yarn.api.records.ApplicationReport;
import org.apache.hadoop.yarn.api.records.ApplicationSubmissionContext;
import org.apache.hadoop.yarn.api.records.FinalApplicationStatus;
import org.apache.hadoop.yarn.client.api.YarnClient;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.server.MiniYARNCluster;
import org.apache.hadoop.yarn.server.nodemanager.NodeManager;
import org.apache.hadoop.yarn.server.resourcemanager.ResourceManager;
import org.apache.log4j.Level;

/**
 * Records the RM's and the NM's log of three applications on a MiniYARNCluster: one succeeds, one
 * fails twice and one is killed. Usage: {@code Sample OUT_DIR}.
 */
public final class Sample {
  private static final String USER = "alice";

  private final MiniYARNCluster cluster;
  private final YarnClient client;

  private Sample(MiniYARNCluster cluster, YarnClient client) {
    this.cluster = cluster;
    this.client = client;
  }

  public static void main(String[] args) throws Exception {
    Path out = Files.createDirectories(Path.of(args[0]));
    // Not java.io.tmpdir, which may name the user; this path shows in the logs.
    Path scratch = Files.createTempDirectory(Path.of("/tmp"), "hadoop");
    System.setProperty("test.build.data", scratch.toString());
    Path input = Files.writeString(scratch.resolve("words.txt"), "to be or not to be\n");

    Configuration conf = new YarnConfiguration();
    conf.set("hadoop.tmp.dir", scratch.toString());
    conf.set("hadoop.http.authentication.signature.secret.file", scratch + "/no-secret");
    conf.set("hadoop.user.group.static.mapping.overrides", "yarn=hadoop;" + USER + "=users");
    UserGroupInformation.setConfiguration(conf);
    UserGroupInformation.setLoginUser(UserGroupInformation.createRemoteUser("yarn"));

    DaemonLog rmLog = new DaemonLog(ResourceManager.class, Level.INFO);
    DaemonLog nmLog = new DaemonLog(NodeManager.class, Level.INFO);
    try (MiniYARNCluster cluster = new MiniYARNCluster("mini", 1, 1, 1)) {
      cluster.init(conf);
      cluster.start();
      UserGroupInformation.createRemoteUser(USER).doAs((PrivilegedExceptionAction<Void>) () -> {
        try (YarnClient client = YarnClient.createYarnClient()) {
          client.init(cluster.getConfig());
          client.start();
          new Sample(cluster, client).run(input);
        }
        return null;
      });
      rmLog.save(out.resolve("resourcemanager.log"));
      nmLog.save(out.resolve("nodemanager.log"));
    } catch (Exception e) {
      System.err.println(rmLog + "\n" + nmLog);
      throw e;
    } finally {
      FileUtil.fullyDelete(scratch.toFile());
    }
  }

  private void run(Path input) throws Exception {
    expect(submit("word-count", input, 2, "wc -w input"), FinalApplicationStatus.SUCCEEDED);

    Path missing = input.resolveSibling("orders.csv");
    expect(submit("daily-report", missing, 1, "sort input"), FinalApplicationStatus.FAILED);

    ApplicationId endless = submit("log-watcher", input, 1, "tail -f input");
    await("a task of " + endless, () -> client.getApplicationReport(endless).getProgress() > 0);
    Thread.sleep(3000); // long enough for the node to report the task as running
    client.killApplication(endless);
    expect(endless, FinalApplicationStatus.KILLED);
  }

  private ApplicationId submit(String name, Path input, int tasks, String task) throws Exception {
    String command = "%s/bin/java -Xmx256m -Djdk.net.hosts.file=$HOSTS %s %s %s %d '%s'".formatted(
        System.getProperty("java.home"), SampleMaster.class.getName(),
        cluster.getConfig().get(YarnConfiguration.RM_SCHEDULER_ADDRESS), input, tasks, task);
    ApplicationSubmissionContext app = client.createApplication().getApplicationSubmissionContext();
    app.setApplicationName(name);
    app.setMaxAppAttempts(2);
    app.setResource(SampleMaster.CONTAINER_SIZE);
    app.setAMContainerSpec(SampleMaster.launch(command, Map.of(), Map.of(
        "CLASSPATH", System.getProperty("java.class.path"),
        "HOSTS", System.getProperty("jdk.net.hosts.file"),
        "HADOOP_USER_NAME", USER)));
    return client.submitApplication(app);
  }

  /** Waits until the application has ended and the node has cleaned up, then checks the outcome. */
  private void expect(ApplicationId id, FinalApplicationStatus status) throws Exception {
    await("the end of " + id, () -> client.getApplicationReport(id).getFinishTime() > 0
        && cluster.getNodeManager(0).getNMContext().getApplications().isEmpty());
    ApplicationReport report = client.getApplicationReport(id);
    String outcome = "%s %s: %s, final status %s".formatted(id, report.getName(),
        report.getYarnApplicationState(), report.getFinalApplicationStatus());
    if (report.getFinalApplicationStatus() != status) {
      throw new IllegalStateException(outcome + ", not " + status + "\n" + report.getDiagnostics());
    }
    System.out.println(outcome);
  }

  private static void await(String what, Callable<Boolean> condition) throws Exception {
    long start = System.nanoTime();
    while (!condition.call()) {
      if (System.nanoTime() - start > TimeUnit.MINUTES.toNanos(2)) {
        throw new IllegalStateException("timed out waiting for " + what);
      }
      Thread.sleep(200);
    }
  }
}
