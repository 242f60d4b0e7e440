package yarnsm;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.event.EventDispatcher;
import org.apache.hadoop.yarn.event.EventHandler;
import org.apache.hadoop.yarn.server.resourcemanager.ResourceManager;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.event.SchedulerEvent;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.event.SchedulerEventType;

/** Hadoop's ResourceManager with its own event threads, and a way to wait for them. */
final class ThreadedResourceManager extends ResourceManager {
  /** Passes through the central queue and then the scheduler's, behind all that is there. */
  private static final class Marker extends SchedulerEvent {
    final CompletableFuture<Void> arrived = new CompletableFuture<>();

    Marker() {
      super(SchedulerEventType.NODE_UPDATE);
    }
  }

  /** Starts it. Its servers listen on free loopback ports, and it has no web server. */
  ThreadedResourceManager(Configuration conf) {
    for (String key : List.of(YarnConfiguration.RM_ADDRESS, YarnConfiguration.RM_ADMIN_ADDRESS,
        YarnConfiguration.RM_SCHEDULER_ADDRESS, YarnConfiguration.RM_RESOURCE_TRACKER_ADDRESS,
        YarnConfiguration.RM_WEBAPP_ADDRESS)) {
      conf.set(key, "localhost:0");
    }
    init(conf);
    start();
  }

  /** Waits for earlier heartbeats to reach their nodes, then the scheduler, then the attempts. */
  void drain() {
    for (int hop = 0; hop < 3; hop++) {
      Marker marker = new Marker();
      rmContext.getDispatcher().getEventHandler().handle(marker);
      marker.arrived.join();
    }
  }

  @Override
  protected EventHandler<SchedulerEvent> createSchedulerEventDispatcher() {
    return new EventDispatcher<SchedulerEvent>(event -> {
      if (event instanceof Marker marker) {
        marker.arrived.complete(null);
      } else {
        scheduler.handle(event);
      }
    }, "SchedulerEventDispatcher");
  }

  @Override
  protected void startWepApp() {}
}
