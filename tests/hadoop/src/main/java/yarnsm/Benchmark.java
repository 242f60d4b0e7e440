package yarnsm;

import java.io.PrintStream;
import java.security.PrivilegedExceptionAction;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Scanner;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.hadoop.util.VersionInfo;
import org.apache.hadoop.yarn.api.protocolrecords.AllocateRequest;
import org.apache.hadoop.yarn.api.protocolrecords.AllocateResponse;
import org.apache.hadoop.yarn.api.protocolrecords.GetNewApplicationRequest;
import org.apache.hadoop.yarn.api.protocolrecords.RegisterApplicationMasterRequest;
import org.apache.hadoop.yarn.api.protocolrecords.SubmitApplicationRequest;
import org.apache.hadoop.yarn.api.records.ApplicationAttemptId;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.apache.hadoop.yarn.api.records.ApplicationSubmissionContext;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.api.records.ContainerLaunchContext;
import org.apache.hadoop.yarn.api.records.ContainerState;
import org.apache.hadoop.yarn.api.records.ContainerStatus;
import org.apache.hadoop.yarn.api.records.NodeId;
import org.apache.hadoop.yarn.api.records.Priority;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.api.records.ResourceRequest;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.security.AMRMTokenIdentifier;
import org.apache.hadoop.yarn.server.api.protocolrecords.NodeHeartbeatRequest;
import org.apache.hadoop.yarn.server.api.protocolrecords.RegisterNodeManagerRequest;
import org.apache.hadoop.yarn.server.api.records.NodeHealthStatus;
import org.apache.hadoop.yarn.server.api.records.NodeStatus;
import org.apache.hadoop.yarn.server.resourcemanager.ResourceManager;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.RMApp;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.attempt.RMAppAttemptState;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacityScheduler;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.fifo.FifoScheduler;
import org.apache.hadoop.yarn.util.Records;
import org.apache.log4j.FileAppender;
import org.apache.log4j.Level;
import org.apache.log4j.LogManager;
import org.apache.log4j.PatternLayout;

/**
 * The busy cluster of benchmarks/cluster.py, call for call, against Hadoop's ResourceManager.
 *
 * <p>Its input begins with the scheduler (capacity or fifo), the events' handling (threads or
 * inline), and the numbers of nodes, containers ending a second, slots and masters; the next line
 * is a folder for the log. It answers with Hadoop's version. For each number that follows, it plays
 * that many of the cluster's seconds, and answers with how many containers completed.
 */
public final class Benchmark {
  private static final Resource TASK = Resource.newInstance(1024, 1);
  private static final NodeHealthStatus HEALTHY = NodeHealthStatus.newInstance(true, "", 0);

  private static final class Node {
    NodeId id;
    int responseId;
    final Queue<ContainerStatus> running = new ArrayDeque<>();
    final List<ContainerStatus> ended = new ArrayList<>();
  }

  private static final class Master {
    UserGroupInformation caller;
    int responseId;
    int toAskFor;
  }

  private final ResourceManager rm;
  private final Runnable drain;
  private final Map<NodeId, Node> nodes = new LinkedHashMap<>();
  private final Queue<Node> turns = new ArrayDeque<>();
  private final List<Master> masters = new ArrayList<>();
  private long completed;

  private Benchmark(Configuration conf, boolean threads) throws Exception {
    if (threads) {
      ThreadedResourceManager threaded = new ThreadedResourceManager(conf);
      rm = threaded;
      drain = threaded::drain;
    } else {
      SteppedResourceManager stepped = new SteppedResourceManager(conf, false);
      rm = stepped;
      drain = stepped.dispatcher::drain;
    }
  }

  public static void main(String[] args) {
    PrintStream answers = System.out;
    System.setOut(System.err);
    try {
      serve(new Scanner(System.in), answers);
      System.exit(0); // Hadoop leaves threads behind
    } catch (Throwable e) {
      e.printStackTrace();
      System.exit(1);
    }
  }

  private static void serve(Scanner input, PrintStream answers) throws Exception {
    boolean fifo = input.next().equals("fifo");
    boolean threads = input.next().equals("threads");
    int nodes = input.nextInt();
    int perSecond = input.nextInt();
    int slots = input.nextInt();
    int masters = input.nextInt();
    input.nextLine();

    Benchmark cluster = new Benchmark(configure(fifo, input.nextLine()), threads);
    for (int n = 0; n < nodes; n++) {
      cluster.register(NodeId.newInstance("127.1." + n / 250 + "." + (n % 250 + 1), 8041), slots);
    }
    cluster.drain.run();
    for (int n = 0; n < masters; n++) {
      cluster.submit((nodes * slots + 2 * perSecond) / masters);
    }
    cluster.exchange(); // ask and allocate
    cluster.exchange(); // acquire and run
    answers.println(VersionInfo.getVersion());
    while (input.hasNextInt()) {
      answers.println(cluster.run(input.nextInt(), perSecond));
    }
  }

  private static Configuration configure(boolean fifo, String folder) throws Exception {
    LogManager.resetConfiguration();
    LogManager.getRootLogger().setLevel(Level.INFO);
    LogManager.getRootLogger().addAppender(new FileAppender(
        new PatternLayout("%d{ISO8601} %p %c: %m%n"), folder + "/resourcemanager.log", false));

    Configuration conf = new YarnConfiguration();
    conf.addResource("referee-site.xml");
    conf.set("hadoop.tmp.dir", folder);
    conf.set(YarnConfiguration.RM_SCHEDULER,
        (fifo ? FifoScheduler.class : CapacityScheduler.class).getName());
    UserGroupInformation.setConfiguration(conf);
    UserGroupInformation.setLoginUser(UserGroupInformation.createRemoteUser("yarn"));
    return conf;
  }

  private long run(int seconds, int perSecond) throws Exception {
    long before = completed;
    for (int second = 0; second < seconds; second++) {
      endContainers(perSecond);
      exchange();
    }
    return completed - before;
  }

  private void register(NodeId id, int slots) throws Exception {
    Resource size = Resource.newInstance(TASK.getMemorySize() * slots, slots);
    rm.getResourceTrackerService().registerNodeManager(RegisterNodeManagerRequest.newInstance(
        id, 8042, size, VersionInfo.getVersion(), List.of(), List.of()));
    Node node = new Node();
    node.id = id;
    nodes.put(id, node);
    turns.add(node);
  }

  private void submit(int share) throws Exception {
    ApplicationId id = rm.getClientRMService()
        .getNewApplication(GetNewApplicationRequest.newInstance()).getApplicationId();
    rm.getClientRMService().submitApplication(SubmitApplicationRequest.newInstance(
        ApplicationSubmissionContext.newInstance(id, "benchmark", "default", null,
            Records.newRecord(ContainerLaunchContext.class), true, true, 1, TASK)));
    RMApp app = rm.getRMContext().getRMApps().get(id);
    while (app.getCurrentAppAttempt() == null
        || app.getCurrentAppAttempt().getAppAttemptState() != RMAppAttemptState.LAUNCHED) {
      if (app.isAppInCompletedStates()) {
        throw new IllegalStateException(id + " ended: " + app.getDiagnostics());
      }
      drain.run();
    }
    ApplicationAttemptId attempt = app.getCurrentAppAttempt().getAppAttemptId();
    Master master = new Master();
    master.toAskFor = share;
    master.caller = UserGroupInformation.createRemoteUser(attempt.toString());
    master.caller.addTokenIdentifier(new AMRMTokenIdentifier(attempt, 0));
    master.caller.doAs((PrivilegedExceptionAction<?>) () -> rm.getApplicationMasterService()
        .registerApplicationMaster(RegisterApplicationMasterRequest.newInstance("", 0, "")));
    masters.add(master);
    drain.run();
  }

  private void endContainers(int count) {
    for (int n = 0; n < count; n++) {
      Node node = turns.remove();
      turns.add(node);
      if (!node.running.isEmpty()) {
        node.ended.add(ContainerStatus.newInstance(
            node.running.remove().getContainerId(), ContainerState.COMPLETE, "", 0));
      }
    }
  }

  private void exchange() throws Exception {
    for (Master master : masters) {
      allocate(master);
    }
    for (Node node : nodes.values()) {
      heartbeat(node);
    }
    drain.run();
  }

  private void allocate(Master master) throws Exception {
    ResourceRequest ask = ResourceRequest.newInstance(
        Priority.newInstance(1), ResourceRequest.ANY, TASK, master.toAskFor);
    ask.setAllocationRequestId(master.responseId);
    AllocateRequest request = AllocateRequest.newInstance(master.responseId, 0.5f,
        master.toAskFor > 0 ? List.of(ask) : List.of(), List.of(), null);
    AllocateResponse response = master.caller.doAs((PrivilegedExceptionAction<AllocateResponse>)
        () -> rm.getApplicationMasterService().allocate(request));
    for (Container granted : response.getAllocatedContainers()) {
      nodes.get(granted.getNodeId()).running.add(
          ContainerStatus.newInstance(granted.getId(), ContainerState.RUNNING, "", -1000));
    }
    master.responseId = response.getResponseId();
    master.toAskFor = response.getCompletedContainersStatuses().size();
    completed += master.toAskFor;
  }

  private void heartbeat(Node node) throws Exception {
    List<ContainerStatus> statuses = new ArrayList<>(node.running);
    statuses.addAll(node.ended);
    NodeStatus status = NodeStatus.newInstance(
        node.id, node.responseId, statuses, List.of(), HEALTHY, null, null, List.of());
    node.responseId = rm.getResourceTrackerService()
        .nodeHeartbeat(NodeHeartbeatRequest.newInstance(status, null, null, null)).getResponseId();
    node.ended.clear();
  }
}
