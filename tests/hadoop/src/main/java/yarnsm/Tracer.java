package yarnsm;

import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.apache.hadoop.yarn.server.nodemanager.containermanager.application.ApplicationImpl;
import org.apache.hadoop.yarn.server.nodemanager.containermanager.container.ContainerImpl;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.RMAppImpl;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.attempt.RMAppAttemptImpl;
import org.apache.hadoop.yarn.server.resourcemanager.rmcontainer.RMContainerImpl;
import org.apache.hadoop.yarn.server.resourcemanager.rmnode.RMNodeImpl;
import org.apache.hadoop.yarn.state.InvalidStateTransitionException;
import org.apache.hadoop.yarn.state.StateMachineFactory;

/**
 * Notes every event that meets one of the six machines. Logs would not do: they leave out
 * self-loops and most events' names. So each cell of each table is wrapped, the empty ones too.
 */
final class Tracer {
  private final List<List<String>> transitions = new ArrayList<>();

  Tracer() throws ReflectiveOperationException {
    trace("app", RMAppImpl.class, RMAppImpl::getApplicationId);
    trace("attempt", RMAppAttemptImpl.class, RMAppAttemptImpl::getAppAttemptId);
    trace("container", RMContainerImpl.class, RMContainerImpl::getContainerId);
    trace("node", RMNodeImpl.class, RMNodeImpl::getNodeID);
    trace("nm-container", ContainerImpl.class, ContainerImpl::getContainerId);
    trace("nm-app", ApplicationImpl.class, ApplicationImpl::getAppId);
  }

  /** Machine, id, event, source and target of each event since the last call. */
  synchronized List<List<String>> take() {
    List<List<String>> taken = List.copyOf(transitions);
    transitions.clear();
    return taken;
  }

  private synchronized void note(Object... parts) {
    transitions.add(List.of(parts).stream().map(Object::toString).toList());
  }

  private <T> void trace(String machine, Class<T> entity, Function<T, Object> id)
      throws ReflectiveOperationException {
    Object factory = Private.get(entity, "stateMachineFactory");
    Map<Enum<?>, Map<Enum<?>, Object>> table = Private.get(factory, "stateMachineTable");
    Enum<?> initial = Private.get(factory, "defaultInitialState");
    Enum<?> anyEvent = table.get(initial).keySet().iterator().next();
    Class<?> arcType = Class.forName(StateMachineFactory.class.getName() + "$Transition");

    for (Enum<?> state : initial.getDeclaringClass().getEnumConstants()) {
      if (table.get(state) == null) {
        table.put(state, new HashMap<>());
      }
      for (Enum<?> event : anyEvent.getDeclaringClass().getEnumConstants()) {
        Object arc = table.get(state).get(event);
        table.get(state).put(event, Proxy.newProxyInstance(
            arcType.getClassLoader(), new Class<?>[] {arcType}, (proxy, method, arguments) -> {
              Object target = "CRASHED";
              try {
                target = follow(arc, method, arguments, state, event);
                return target;
              } catch (InvalidStateTransitionException e) {
                target = "INVALID";
                throw e;
              } finally {
                note(machine, id.apply(entity.cast(arguments[0])), event, state, target);
              }
            }));
      }
    }
  }

  private static Object follow(
      Object arc, Method method, Object[] arguments, Enum<?> state, Enum<?> event)
      throws Throwable {
    if (arc == null) {
      throw new InvalidStateTransitionException(state, event);
    }
    try {
      method.setAccessible(true);
      return method.invoke(arc, arguments);
    } catch (InvocationTargetException e) {
      throw e.getCause();
    }
  }
}
