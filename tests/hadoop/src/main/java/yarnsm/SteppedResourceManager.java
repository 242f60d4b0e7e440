package yarnsm;

import java.util.List;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.metrics2.lib.DefaultMetricsSystem;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.event.AsyncDispatcher;
import org.apache.hadoop.yarn.event.Dispatcher;
import org.apache.hadoop.yarn.event.Event;
import org.apache.hadoop.yarn.event.EventHandler;
import org.apache.hadoop.yarn.server.resourcemanager.ClusterMetrics;
import org.apache.hadoop.yarn.server.resourcemanager.ResourceManager;
import org.apache.hadoop.yarn.server.resourcemanager.amlauncher.AMLauncherEvent;
import org.apache.hadoop.yarn.server.resourcemanager.amlauncher.ApplicationMasterLauncher;
import org.apache.hadoop.yarn.server.resourcemanager.recovery.RMStateStore;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.QueueMetrics;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.event.SchedulerEvent;
import org.apache.hadoop.yarn.server.webproxy.ProxyCA;
import org.apache.hadoop.yarn.util.AbstractLivelinessMonitor;
import org.apache.hadoop.yarn.util.resource.ResourceUtils;
import org.apache.hadoop.yarn.webapp.WebApp;

/**
 * Hadoop's ResourceManager, with two parts replaced: its events wait for {@link
 * SteppedDispatcher#drain}, and its launcher leaves it to the scenario to say how a launch went.
 */
final class SteppedResourceManager extends ResourceManager {
  private static final String WEB_ADDRESS = "localhost:8088";
  private static RMStateStore.RMState certificates;

  final SteppedDispatcher dispatcher = new SteppedDispatcher();
  private final boolean web;

  /** Starts it. Its servers listen on free loopback ports; the web server only if {@code web}. */
  SteppedResourceManager(Configuration conf, boolean web) throws Exception {
    this.web = web;
    forgetEarlierInstances(conf);
    for (String key : List.of(YarnConfiguration.RM_ADDRESS, YarnConfiguration.RM_ADMIN_ADDRESS,
        YarnConfiguration.RM_SCHEDULER_ADDRESS, YarnConfiguration.RM_RESOURCE_TRACKER_ADDRESS,
        YarnConfiguration.RM_WEBAPP_ADDRESS)) {
      conf.set(key, "localhost:0");
    }
    init(conf);
    // The address to bind has been read by now. This one only shows in URLs.
    conf.set(YarnConfiguration.RM_WEBAPP_ADDRESS, WEB_ADDRESS);
    runStoreInBackground();
    reuseCertificates();
    start();
  }

  List<AbstractLivelinessMonitor<?>> monitors() {
    return List.of(rmContext.getContainerAllocationExpirer(), rmContext.getAMLivelinessMonitor(),
        rmContext.getAMFinishingMonitor(), rmContext.getRMAppLifetimeMonitor(),
        nmLivelinessMonitor);
  }

  int webPort() throws IllegalAccessException {
    return Private.<WebApp>get(this, "webApp").port();
  }

  @Override
  protected Dispatcher createDispatcher() {
    return dispatcher;
  }

  @Override
  protected EventHandler<SchedulerEvent> createSchedulerEventDispatcher() {
    return dispatcher.inBackground(scheduler);
  }

  @Override
  protected ApplicationMasterLauncher createAMLauncher() {
    return new ApplicationMasterLauncher(rmContext) {
      @Override
      public void handle(AMLauncherEvent event) {}
    };
  }

  @Override
  protected void startWepApp() {
    if (web) {
      super.startWepApp();
    }
  }

  private static void forgetEarlierInstances(Configuration conf) throws Exception {
    DefaultMetricsSystem.shutdown();
    DefaultMetricsSystem.setMiniClusterMode(true);
    QueueMetrics.clearQueueMetrics();
    Private.call(ClusterMetrics.class, null, "destroy");
    ResourceUtils.resetResourceTypes(conf);
  }

  @SuppressWarnings("rawtypes")
  private void runStoreInBackground() throws Exception {
    RMStateStore store = rmContext.getStateStore();
    EventHandler<Event> handler = Private.get(store, "rmStateStoreEventHandler");
    AsyncDispatcher storeDispatcher = new AsyncDispatcher() {
      @Override
      public EventHandler<Event> getEventHandler() {
        return dispatcher.inBackground(handler);
      }
    };
    storeDispatcher.init(getConfig());
    Private.set(store, "dispatcher", storeDispatcher);
  }

  /** Making the web proxy's key pair would take longer than most scenarios. */
  private void reuseCertificates() throws Exception {
    if (certificates == null) {
      ProxyCA authority = new ProxyCA();
      authority.init();
      certificates = new RMStateStore.RMState();
      certificates.getProxyCAState().setCaCert(authority.getCaCert());
      certificates.getProxyCAState().setCaPrivateKey(authority.getCaKeyPair().getPrivate());
    }
    rmContext.getProxyCAManager().recover(certificates);
  }
}
