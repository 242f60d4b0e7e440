package yarnsm;

import com.fasterxml.jackson.databind.JsonNode;
import org.apache.hadoop.yarn.api.records.ApplicationAttemptId;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.apache.hadoop.yarn.api.records.ContainerId;
import org.apache.hadoop.yarn.api.records.NodeId;
import org.apache.hadoop.yarn.event.Event;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.RMAppEvent;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.RMAppEventType;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.attempt.RMAppAttemptEvent;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.attempt.RMAppAttemptEventType;
import org.apache.hadoop.yarn.server.resourcemanager.rmcontainer.RMContainer;
import org.apache.hadoop.yarn.server.resourcemanager.rmnode.RMNodeEvent;
import org.apache.hadoop.yarn.server.resourcemanager.rmnode.RMNodeEventType;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.event.ContainerExpiredSchedulerEvent;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.event.ContainerPreemptEvent;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.event.SchedulerEventType;

/** What the RM's own threads would send: the launcher, the monitors and the preemption policy. */
final class Events {
  private Events() {}

  static void send(SteppedResourceManager rm, JsonNode call) {
    String id = call.get("id").asText();
    String name = call.get("event").asText();
    String text = call.path("diagnostics").asText();
    Event<?> event = switch (call.get("machine").asText()) {
      case "app" -> new RMAppEvent(ApplicationId.fromString(id), RMAppEventType.valueOf(name), text);
      case "attempt" -> toAttempt(ApplicationAttemptId.fromString(id), name, text);
      case "node" -> new RMNodeEvent(NodeId.fromString(id), RMNodeEventType.valueOf(name));
      default -> toScheduler(rm, ContainerId.fromString(id), name);
    };
    if (event != null) {
      rm.dispatcher.getEventHandler().handle(event);
    }
  }

  private static Event<?> toAttempt(ApplicationAttemptId id, String name, String text) {
    RMAppAttemptEventType type = RMAppAttemptEventType.valueOf(name);
    return type == RMAppAttemptEventType.LAUNCHED
        ? new RMAppAttemptEvent(id, type, System.currentTimeMillis())
        : new RMAppAttemptEvent(id, type, text);
  }

  /** Containers hear only from the scheduler. Null if it does not know this one. */
  private static Event<?> toScheduler(SteppedResourceManager rm, ContainerId id, String name) {
    RMContainer container = rm.getResourceScheduler().getRMContainer(id);
    if (container == null) {
      return null;
    }
    return name.equals("EXPIRE")
        ? new ContainerExpiredSchedulerEvent(id)
        : new ContainerPreemptEvent(
            id.getApplicationAttemptId(), container, SchedulerEventType.valueOf(name));
  }
}
