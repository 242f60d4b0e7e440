package yarnsm;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.yarn.api.protocolrecords.AllocateResponse;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.api.records.ContainerLaunchContext;
import org.apache.hadoop.yarn.api.records.ContainerStatus;
import org.apache.hadoop.yarn.api.records.FinalApplicationStatus;
import org.apache.hadoop.yarn.api.records.LocalResource;
import org.apache.hadoop.yarn.api.records.LocalResourceType;
import org.apache.hadoop.yarn.api.records.LocalResourceVisibility;
import org.apache.hadoop.yarn.api.records.Priority;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.api.records.URL;
import org.apache.hadoop.yarn.client.api.AMRMClient;
import org.apache.hadoop.yarn.client.api.AMRMClient.ContainerRequest;
import org.apache.hadoop.yarn.client.api.NMClient;
import org.apache.hadoop.yarn.conf.YarnConfiguration;

/**
 * An ApplicationMaster that runs a shell command on an input file in some containers, and fails
 * if the file is missing. Usage: {@code SampleMaster SCHEDULER_ADDRESS INPUT TASKS COMMAND}.
 */
public final class SampleMaster {
  static final Resource CONTAINER_SIZE = Resource.newInstance(1024, 1);

  public static void main(String[] args) throws Exception {
    YarnConfiguration conf = new YarnConfiguration();
    conf.set(YarnConfiguration.RM_SCHEDULER_ADDRESS, args[0]);
    Path input = Path.of(args[1]);
    int tasks = Integer.parseInt(args[2]);

    AMRMClient<ContainerRequest> rm = AMRMClient.createAMRMClient();
    rm.init(conf);
    rm.start();
    NMClient nm = NMClient.createNMClient();
    nm.init(conf);
    nm.start();

    rm.registerApplicationMaster("localhost", -1, "");
    if (!Files.exists(input)) {
      System.err.println("Input path does not exist: " + input);
      System.exit(1);
    }

    ContainerRequest request =
        new ContainerRequest(CONTAINER_SIZE, null, null, Priority.newInstance(1));
    int started = 0;
    int finished = 0;
    boolean failed = false;
    rm.addContainerRequest(request);
    while (finished < tasks) {
      Thread.sleep(500);
      AllocateResponse response = rm.allocate((started + finished) / (2f * tasks));
      for (Container container : response.getAllocatedContainers()) {
        rm.removeContainerRequest(request);
        nm.startContainer(container, task(input, args[3]));
        if (++started < tasks) {
          rm.addContainerRequest(request);
        }
      }
      for (ContainerStatus status : response.getCompletedContainersStatuses()) {
        finished++;
        failed |= status.getExitStatus() != 0;
      }
    }
    rm.unregisterApplicationMaster(
        failed ? FinalApplicationStatus.FAILED : FinalApplicationStatus.SUCCEEDED, "", "");
    System.exit(0);
  }

  private static ContainerLaunchContext task(Path input, String command) throws IOException {
    LocalResource file = LocalResource.newInstance(URL.fromURI(input.toUri()),
        LocalResourceType.FILE, LocalResourceVisibility.APPLICATION, Files.size(input),
        Files.getLastModifiedTime(input).toMillis());
    return launch(command, Map.of("input", file), Map.of());
  }

  static ContainerLaunchContext launch(
      String command, Map<String, LocalResource> files, Map<String, String> environment) {
    return ContainerLaunchContext.newInstance(files, environment,
        List.of(command + " 1><LOG_DIR>/stdout 2><LOG_DIR>/stderr"), null, null, null);
  }
}
