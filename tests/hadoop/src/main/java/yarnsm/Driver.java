package yarnsm;

import com.fasterxml.jackson.databind.JsonNode;
import java.security.PrivilegedExceptionAction;
import java.util.HexFormat;
import java.util.Map;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.hadoop.thirdparty.protobuf.BlockingService;
import org.apache.hadoop.thirdparty.protobuf.Descriptors.MethodDescriptor;
import org.apache.hadoop.thirdparty.protobuf.Message;
import org.apache.hadoop.thirdparty.protobuf.ServiceException;

/** A daemon that plays the calls of one scenario. */
interface Driver extends AutoCloseable {
  HexFormat HEX = HexFormat.of();

  /** Makes one call and lets its consequences happen. Returns what there is to say about it. */
  Map<String, Object> play(JsonNode call) throws Exception;

  /** Calls a protocol's method as the RPC server would: bytes in, and bytes or an error out. */
  static Map<String, Object> invoke(
      BlockingService service, UserGroupInformation caller, JsonNode call) throws Exception {
    MethodDescriptor method =
        service.getDescriptorForType().findMethodByName(call.get("method").asText());
    Message request = service.getRequestPrototype(method).getParserForType()
        .parseFrom(HEX.parseHex(call.get("request").asText()));
    return caller.doAs((PrivilegedExceptionAction<Map<String, Object>>) () -> {
      try {
        Message reply = service.callBlockingMethod(method, null, request);
        return Map.of("reply", HEX.formatHex(reply.toByteArray()));
      } catch (ServiceException e) {
        return refusal(e.getCause());
      } catch (RuntimeException e) {
        return refusal(e);
      }
    });
  }

  static Map<String, Object> refusal(Throwable error) {
    return Map.of("error", error.getClass().getSimpleName(),
        "message", String.valueOf(error.getMessage()).lines().findFirst().orElse(""));
  }
}
