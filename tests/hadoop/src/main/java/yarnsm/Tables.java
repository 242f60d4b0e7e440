package yarnsm;

import static java.util.stream.Collectors.joining;

import java.io.File;
import java.io.IOException;
import java.lang.reflect.Field;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.TreeSet;

/**
 * Dumps the six transition tables of some Hadoop releases as JSON.
 *
 * <p>Usage: {@code Tables OUT_DIR CLASSPATH_DIR RELEASE...}, oldest release first. Each release is
 * loaded on its own from the jars listed in {@code CLASSPATH_DIR/RELEASE}. States, events and arcs
 * come in the order of Hadoop's enums.
 */
public final class Tables {
  private static final String SERVER = "org.apache.hadoop.yarn.server.";

  private record Machine(String name, String impl) {}

  private static final List<Machine> MACHINES = List.of(
      new Machine("RMApp", "resourcemanager.rmapp.RMAppImpl"),
      new Machine("RMAppAttempt", "resourcemanager.rmapp.attempt.RMAppAttemptImpl"),
      new Machine("RMContainer", "resourcemanager.rmcontainer.RMContainerImpl"),
      new Machine("RMNode", "resourcemanager.rmnode.RMNodeImpl"),
      new Machine("NMContainer", "nodemanager.containermanager.container.ContainerImpl"),
      new Machine("NMApplication", "nodemanager.containermanager.application.ApplicationImpl"));

  public static void main(String[] args) throws Exception {
    Map<String, List<String>> releasesByTables = new LinkedHashMap<>();
    for (String release : List.of(args).subList(2, args.length)) {
      List<String> machines = new ArrayList<>();
      try (URLClassLoader hadoop = load(Path.of(args[1], release))) {
        Thread.currentThread().setContextClassLoader(hadoop); // Hadoop finds its records there
        for (Machine machine : MACHINES) {
          machines.add(dump(machine, hadoop));
        }
      }
      releasesByTables.computeIfAbsent(String.join(",\n", machines), k -> new ArrayList<>())
          .add(release);
    }

    Path out = Files.createDirectories(Path.of(args[0]));
    for (var entry : releasesByTables.entrySet()) {
      Path file = out.resolve(entry.getValue().get(0) + ".json");
      Files.writeString(file, """
          {
           "releases": [
          %s
           ],
           "machines": {
          %s
           }
          }
          """.formatted(quote(entry.getValue(), "  ", ",\n"), entry.getKey()));
      System.out.println(file + ": " + String.join(", ", entry.getValue()));
    }
  }

  private static URLClassLoader load(Path classpath) throws IOException {
    List<URL> jars = new ArrayList<>();
    for (String jar : Files.readString(classpath).strip().split(File.pathSeparator)) {
      jars.add(Path.of(jar).toUri().toURL());
    }
    return new URLClassLoader(jars.toArray(URL[]::new), ClassLoader.getPlatformClassLoader());
  }

  private static String dump(Machine machine, ClassLoader hadoop) throws Exception {
    Object factory = field(hadoop.loadClass(SERVER + machine.impl()), "stateMachineFactory")
        .get(null);
    // A factory may build its table lazily; asking for the graph makes it do so.
    factory.getClass().getMethod("generateStateGraph", String.class).invoke(factory, "");
    Enum<?> initial = read(factory, "defaultInitialState");
    Map<Enum<?>, Map<Enum<?>, Object>> table = read(factory, "stateMachineTable");

    List<String> arcs = new ArrayList<>();
    new TreeMap<>(table).forEach((state, row) -> {
      if (row != null) {
        new TreeMap<>(row).forEach((event, arc) -> arcs.add(
            "    {\"from\": \"%s\", \"event\": \"%s\", \"to\": [%s]}"
                .formatted(state, event, quote(targets(arc), "", ", "))));
      }
    });
    Enum<?> anyEvent = table.get(initial).keySet().iterator().next();
    return """
          "%s": {
           "initial": "%s",
           "states": [
        %s
           ],
           "events": [
        %s
           ],
           "arcs": [
        %s
           ]
          }\
        """.formatted(machine.name(), initial, wholeEnum(initial), wholeEnum(anyEvent),
        String.join(",\n", arcs));
  }

  private static Collection<Enum<?>> targets(Object arc) {
    if (arc.getClass().getSimpleName().equals("SingleInternalArc")) {
      return List.of(Tables.<Enum<?>>read(arc, "postState"));
    }
    return new TreeSet<>(Tables.<Collection<Enum<?>>>read(arc, "validPostStates"));
  }

  private static String wholeEnum(Enum<?> member) {
    return quote(List.of(member.getDeclaringClass().getEnumConstants()), "    ", ",\n");
  }

  private static String quote(Collection<?> items, String indent, String separator) {
    return items.stream().map(item -> indent + '"' + item + '"').collect(joining(separator));
  }

  @SuppressWarnings("unchecked")
  private static <T> T read(Object owner, String name) {
    try {
      return (T) field(owner.getClass(), name).get(owner);
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException("cannot read " + name + " of " + owner.getClass(), e);
    }
  }

  private static Field field(Class<?> owner, String name) throws NoSuchFieldException {
    Field field = owner.getDeclaredField(name);
    field.setAccessible(true);
    return field;
  }
}
