package yarnsm;

import java.io.IOException;
import java.io.StringWriter;
import java.net.InetAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import org.apache.hadoop.util.StringUtils;
import org.apache.log4j.Level;
import org.apache.log4j.Logger;
import org.apache.log4j.PatternLayout;
import org.apache.log4j.WriterAppender;

/** The log of one daemon in a JVM that runs several: what the loggers of its package write. */
final class DaemonLog {
  private final StringWriter text = new StringWriter();
  private final Logger logger;

  /** Starts recording, with the banner that the daemon's {@code main} writes, less its classpath. */
  DaemonLog(Class<?> daemon, Level level) {
    logger = Logger.getLogger(daemon.getPackageName());
    logger.setLevel(level);
    logger.setAdditivity(false);
    logger.addAppender(new WriterAppender(new PatternLayout("%d{ISO8601} %p %c: %m%n"), text));

    String host = InetAddress.getLoopbackAddress().toString();
    String banner =
        StringUtils.createStartupShutdownMessage(daemon.getSimpleName(), host, new String[0]);
    Logger.getLogger(daemon).info(banner.replaceFirst("STARTUP_MSG: +classpath = .*\n", ""));
  }

  /** Stops recording, and returns all that was logged. */
  String stop() {
    logger.removeAllAppenders();
    logger.setLevel(null);
    logger.setAdditivity(true);
    return text.toString();
  }

  /** Writes what has been logged so far, unless it names this machine or its folders. */
  void save(Path file) throws IOException {
    String log = text.toString();
    for (String name : List.of(InetAddress.getLocalHost().getHostName(),
        System.getProperty("user.home"), System.getProperty("user.dir"), ".m2")) {
      Pattern word = Pattern.compile("(?<!\\w)" + Pattern.quote(name) + "(?!\\w)");
      if (!name.equals("localhost") && word.matcher(log).find()) {
        throw new IllegalStateException(file.getFileName() + " would contain " + name);
      }
    }
    Files.writeString(file, log);
  }

  @Override
  public String toString() {
    return text.toString();
  }
}
