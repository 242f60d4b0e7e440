package yarnsm;

import java.lang.reflect.Field;
import java.lang.reflect.Method;
import org.apache.commons.lang3.reflect.FieldUtils;

/** The members that Hadoop keeps to itself, and that a referee has to reach. */
final class Private {
  private Private() {}

  /** Reads a field of an object, or a static field of a class. */
  @SuppressWarnings("unchecked")
  static <T> T get(Object owner, String name) throws IllegalAccessException {
    return (T) field(owner, name).get(owner);
  }

  static void set(Object owner, String name, Object value) throws IllegalAccessException {
    field(owner, name).set(owner, value);
  }

  /** Calls the only method of this name that a class declares. */
  static Object call(Class<?> declarer, Object owner, String name, Object... arguments)
      throws ReflectiveOperationException {
    for (Method method : declarer.getDeclaredMethods()) {
      if (method.getName().equals(name)) {
        method.setAccessible(true);
        return method.invoke(owner, arguments);
      }
    }
    throw new NoSuchMethodException(declarer.getName() + "." + name);
  }

  private static Field field(Object owner, String name) {
    return FieldUtils.getField(owner instanceof Class<?> type ? type : owner.getClass(), name, true);
  }
}
