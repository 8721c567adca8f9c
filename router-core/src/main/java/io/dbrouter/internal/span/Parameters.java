package io.dbrouter.internal.span;

import io.dbrouter.RoutingException;
import io.dbrouter.internal.jdbc.Proxies;
import io.dbrouter.internal.sql.Fragment;
import io.dbrouter.internal.sql.KeyUse;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.Reader;
import java.io.StringReader;
import java.io.StringWriter;
import java.lang.reflect.Method;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The parameters of one call, kept so that they can be set on any number of statements. */
final class Parameters {
  private interface Setter {
    void set(PreparedStatement statement, int position) throws SQLException;
  }

  private record Parameter(@Nullable Object value, Setter setter) {}

  private final List<@Nullable Parameter> all = new ArrayList<>();

  /** Takes a call such as {@code setLong(1, 42)}. */
  void record(Method method, Object[] args) throws SQLException {
    int index = (Integer) args[0] - 1;
    while (all.size() <= index) {
      all.add(null);
    }
    Source value = repeatable(args[1]);
    all.set(
        index,
        new Parameter(
            method.getName().equals("setNull") ? null : args[1],
            (statement, position) -> {
              Object[] own = args.clone();
              own[0] = position;
              own[1] = value.on(statement);
              Proxies.forward(statement, method, own);
            }));
  }

  private interface Source {
    Object on(PreparedStatement statement) throws SQLException;
  }

  /** A stream can be read only once, and MyBatis frees an array as soon as it has set it. */
  private static Source repeatable(Object value) throws SQLException {
    try {
      if (value instanceof InputStream stream) {
        byte[] bytes = stream.readAllBytes();
        return unused -> new ByteArrayInputStream(bytes);
      } else if (value instanceof Reader reader) {
        StringWriter text = new StringWriter();
        reader.transferTo(text);
        return unused -> new StringReader(text.toString());
      } else if (value instanceof java.sql.Array array
          && array.getArray() instanceof Object[] elements) {
        String type = array.getBaseTypeName();
        return statement -> statement.getConnection().createArrayOf(type, elements);
      }
      return unused -> value;
    } catch (IOException e) {
      throw new SQLException("A parameter's stream cannot be read.", e);
    }
  }

  private Parameter at(int index) {
    Parameter parameter = index < all.size() ? all.get(index) : null;
    if (parameter == null) {
      throw new RoutingException("Parameter " + (index + 1) + " of the statement is not set.");
    }
    return parameter;
  }

  @Nullable Object value(int index) {
    return at(index).value();
  }

  @Nullable Object value(KeyUse use) {
    return use.parameter() < 0 ? use.literal() : value(use.parameter());
  }

  void setOn(PreparedStatement statement, Fragment sql) throws SQLException {
    for (int i = 0; i < sql.parameters().size(); i++) {
      at(sql.parameters().get(i)).setter().set(statement, i + 1);
    }
  }
}
