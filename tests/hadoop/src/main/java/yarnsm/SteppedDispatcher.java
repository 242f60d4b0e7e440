package yarnsm;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Queue;
import java.util.Set;
import org.apache.hadoop.yarn.event.AsyncDispatcher;
import org.apache.hadoop.yarn.event.Event;
import org.apache.hadoop.yarn.event.EventHandler;

/**
 * Runs the work of the RM's three event threads on the caller's, in one of the orders that those
 * threads allow: the scheduler and the store get their turn when the machines have nothing to do.
 */
@SuppressWarnings({"rawtypes", "unchecked"})
final class SteppedDispatcher extends AsyncDispatcher {
  private final Queue<Event> events = new ArrayDeque<>();
  private final Queue<Runnable> background = new ArrayDeque<>();
  private final Set<String> holding = new HashSet<>();
  private final List<Event> held = new ArrayList<>();

  @Override
  protected void serviceStart() {}

  @Override
  public EventHandler<Event> getEventHandler() {
    return event -> (holding.contains(event.getType().name()) ? held : events).add(event);
  }

  /** Stands in for the thread that {@code handler} would have had. */
  <E extends Event> EventHandler<E> inBackground(EventHandler<E> handler) {
    return event -> background.add(() -> handler.handle(event));
  }

  /** Keeps back events of this type, as a slow store or scheduler would. */
  void hold(String type) {
    holding.add(type);
  }

  /** Stops holding, and delivers what was held in order, each with its consequences. */
  void release() {
    holding.clear();
    for (Event event : held) {
      events.add(event);
      drain();
    }
    held.clear();
  }

  /** Unlike Hadoop's dispatcher, this one lets a handler's exception out and does not exit. */
  void drain() {
    while (!events.isEmpty() || !background.isEmpty()) {
      if (events.isEmpty()) {
        background.remove().run();
      } else {
        Event event = events.remove();
        eventDispatchers.get(event.getType().getDeclaringClass()).handle(event);
      }
    }
  }
}
