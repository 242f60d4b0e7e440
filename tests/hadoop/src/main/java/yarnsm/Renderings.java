package yarnsm;

import java.io.ByteArrayOutputStream;
import java.io.InputStream;
import java.io.PrintStream;
import java.net.Proxy;
import java.net.URL;
import java.net.URLConnection;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.Map;
import org.apache.hadoop.util.ToolRunner;
import org.apache.hadoop.yarn.client.cli.ApplicationCLI;
import org.apache.hadoop.yarn.client.cli.NodeCLI;
import org.apache.hadoop.yarn.client.cli.YarnCLI;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.server.resourcemanager.ResourceManager;

/** Reports as people get them: from the REST API and from the {@code yarn} command. */
final class Renderings {
  private Renderings() {}

  /** The API shows the cluster's id, which must be the one in the scenario's application ids. */
  static Map<String, Object> rest(SteppedResourceManager rm, String path, long cluster)
      throws Exception {
    Private.call(ResourceManager.class, null, "setClusterTimeStamp", cluster);
    URL url = new URL("http", "127.0.0.1", rm.webPort(), "/ws/v1/cluster/" + path);
    URLConnection connection = url.openConnection(Proxy.NO_PROXY);
    connection.setRequestProperty("Accept", "application/json");
    try (InputStream body = connection.getInputStream()) {
      return Map.of("text", new String(body.readAllBytes(), StandardCharsets.UTF_8));
    }
  }

  /** Runs {@code yarn LINE}, which calls the ResourceManager over RPC. */
  static Map<String, Object> command(ResourceManager rm, String line) throws Exception {
    String[] words = line.split(" ");
    boolean node = words[0].equals("node");
    YarnConfiguration conf = new YarnConfiguration(rm.getConfig());
    conf.setSocketAddr(YarnConfiguration.RM_ADDRESS, rm.getClientRMService().getBindAddress());

    ByteArrayOutputStream printed = new ByteArrayOutputStream();
    YarnCLI command = node ? new NodeCLI() : new ApplicationCLI();
    command.setSysOutPrintStream(new PrintStream(printed, true, StandardCharsets.UTF_8));
    command.setSysErrPrintStream(System.err);
    command.setConf(conf);
    String[] arguments = node ? Arrays.copyOfRange(words, 1, words.length) : words;
    int status = ToolRunner.run(command, arguments);
    command.stop();
    if (status != 0) {
      throw new IllegalStateException("yarn " + line + " exited with " + status + ": " + printed);
    }
    return Map.of("text", printed.toString(StandardCharsets.UTF_8));
  }
}
