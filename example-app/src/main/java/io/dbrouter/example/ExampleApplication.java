package io.dbrouter.example;

import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.boot.webmvc.autoconfigure.error.ErrorMvcAutoConfiguration;

/** Starts the order service. The router needs no code here: application.yml sets it up. */
// Boot's error page answers a plain GET /error with a 500; BadRequests gives the reasons instead.
@SpringBootApplication(exclude = ErrorMvcAutoConfiguration.class)
public class ExampleApplication {
  public static void main(String[] args) {
    SpringApplication.run(ExampleApplication.class, args);
  }
}
