package yarnsm;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.lang.reflect.Method;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.hadoop.thirdparty.protobuf.Message;
import org.apache.hadoop.yarn.api.records.ApplicationAttemptId;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.apache.hadoop.yarn.api.records.ContainerId;
import org.apache.hadoop.yarn.api.records.NodeId;
import org.apache.hadoop.yarn.api.records.Priority;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.api.records.ResourceInformation;

/** What a Java program sees in a message: the getters of Hadoop's record class for it. */
final class Getters {
  private static final ObjectMapper JSON = new ObjectMapper();

  private Getters() {}

  /** Parses the bytes; answers with the getters' values, and with the record written out again. */
  static Map<String, Object> read(JsonNode call) throws Exception {
    Class<?> type = recordClass(call.get("record").asText());
    Class<?> messageType = type.getMethod("getProto").getReturnType();
    Object message = messageType.getMethod("parseFrom", byte[].class)
        .invoke(null, (Object) Driver.HEX.parseHex(call.get("request").asText()));
    Object record = type.getConstructor(messageType).newInstance(message);
    Object values = plain(record);
    Message written = (Message) type.getMethod("getProto").invoke(copy(record));
    return Map.of("values", values, "reply", Driver.HEX.formatHex(written.toByteArray()));
  }

  private static Class<?> recordClass(String name) throws ClassNotFoundException {
    String home = name.startsWith("NM") ? "server.api.protocolrecords" : "api.records";
    return Class.forName("org.apache.hadoop.yarn." + home + ".impl.pb." + name + "PBImpl");
  }

  /** A record built afresh through the setters, so that its bytes are Hadoop's and no echo. */
  private static Object copy(Object record) throws Exception {
    Class<?> type = record.getClass();
    Object copy = type.getConstructor().newInstance();
    for (Map.Entry<String, Method> getter : getters(type).entrySet()) {
      Object value = getter.getValue().invoke(record);
      for (Method setter : type.getMethods()) {
        if (value != null && setter.getName().equals("set" + getter.getKey())) {
          // ContainerReport gives its exposed ports as JSON, and takes them as a map.
          boolean json = value instanceof String && setter.getParameterTypes()[0] == Map.class;
          setter.invoke(copy, json ? JSON.readValue((String) value, Map.class) : value);
        }
      }
    }
    return copy;
  }

  private static Map<String, Method> getters(Class<?> type) {
    Map<String, Method> getters = new TreeMap<>();
    for (Method method : type.getMethods()) {
      String name = method.getName();
      if (method.getParameterCount() == 0 && name.matches("(get|is)(?!Class|Proto)[A-Z].*")) {
        getters.put(name.replaceFirst("get|is", ""), method);
      }
    }
    return getters;
  }

  private static Object plain(Object value) throws ReflectiveOperationException {
    if (value == null || value instanceof Number || value instanceof Boolean) {
      return value;
    }
    if (value instanceof String || value instanceof Enum || value instanceof ApplicationId
        || value instanceof ApplicationAttemptId || value instanceof ContainerId
        || value instanceof NodeId) {
      return value.toString();
    }
    if (value instanceof Priority priority) {
      return priority.getPriority();
    }
    if (value instanceof ByteBuffer buffer) {
      byte[] bytes = new byte[buffer.remaining()];
      buffer.duplicate().get(bytes);
      return Driver.HEX.formatHex(bytes);
    }
    if (value instanceof Collection<?> items) {
      List<Object> list = new ArrayList<>();
      for (Object item : items) {
        list.add(plain(item));
      }
      return list;
    }
    return members(value);
  }

  private static Map<String, Object> members(Object value) throws ReflectiveOperationException {
    Map<String, Object> members = new TreeMap<>();
    if (value instanceof Resource resource) {
      for (ResourceInformation amount : resource.getResources()) {
        members.put(amount.getName(), amount.getValue() + amount.getUnits());
      }
    } else if (value instanceof Map<?, ?> map) {
      for (Map.Entry<?, ?> entry : map.entrySet()) {
        members.put(entry.getKey().toString(), plain(entry.getValue()));
      }
    } else {
      for (Map.Entry<String, Method> getter : getters(value.getClass()).entrySet()) {
        members.put(getter.getKey(), plain(getter.getValue().invoke(value)));
      }
    }
    return members;
  }
}
