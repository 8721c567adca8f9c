package io.dbrouter.example;

import static java.util.stream.Collectors.joining;

import org.apache.tomcat.util.http.InvalidParameterException;
import org.springframework.http.HttpHeaders;
import org.springframework.http.HttpStatus;
import org.springframework.http.HttpStatusCode;
import org.springframework.http.ProblemDetail;
import org.springframework.http.ResponseEntity;
import org.springframework.http.converter.HttpMessageNotReadableException;
import org.springframework.web.bind.MethodArgumentNotValidException;
import org.springframework.web.bind.annotation.ExceptionHandler;
import org.springframework.web.bind.annotation.RestControllerAdvice;
import org.springframework.web.context.request.WebRequest;
import org.springframework.web.method.annotation.HandlerMethodValidationException;
import org.springframework.web.servlet.mvc.method.annotation.ResponseEntityExceptionHandler;
import tools.jackson.core.JacksonException;

/** Answers a bad request with a problem document. Spring's own would not name the field. */
@RestControllerAdvice
class BadRequests extends ResponseEntityExceptionHandler {
  @Override
  protected ResponseEntity<Object> handleMethodArgumentNotValid(
      MethodArgumentNotValidException e,
      HttpHeaders headers,
      HttpStatusCode status,
      WebRequest request) {
    return problem(
        status,
        e.getFieldErrors().stream()
            .map(error -> error.getField() + ": " + error.getDefaultMessage())
            .sorted()
            .collect(joining("; ")));
  }

  @Override
  protected ResponseEntity<Object> handleHttpMessageNotReadable(
      HttpMessageNotReadableException e,
      HttpHeaders headers,
      HttpStatusCode status,
      WebRequest request) {
    if (e.getCause() instanceof JacksonException json && !json.getPath().isEmpty()) {
      String field =
          json.getPath().stream()
              .map(
                  step ->
                      step.getIndex() < 0
                          ? "." + step.getPropertyName()
                          : "[" + step.getIndex() + "]")
              .collect(joining())
              .replaceFirst("^\\.", "");
      return problem(status, field + ": is malformed, too large or of the wrong type");
    }
    return problem(status, "The body must be one well-formed JSON object of at most 1 MB");
  }

  @Override
  protected ResponseEntity<Object> handleHandlerMethodValidationException(
      HandlerMethodValidationException e,
      HttpHeaders headers,
      HttpStatusCode status,
      WebRequest request) {
    var parameter = e.getParameterValidationResults().get(0);
    String name = parameter.getMethodParameter().getParameterName();
    return problem(
        status, name + ": " + parameter.getResolvableErrors().get(0).getDefaultMessage());
  }

  @ExceptionHandler(InvalidParameterException.class)
  ResponseEntity<Object> handleUnreadableQuery() {
    return problem(HttpStatus.BAD_REQUEST, "The query must be percent-encoded UTF-8");
  }

  private static ResponseEntity<Object> problem(HttpStatusCode status, String reason) {
    return ResponseEntity.status(status).body(ProblemDetail.forStatusAndDetail(status, reason));
  }
}
