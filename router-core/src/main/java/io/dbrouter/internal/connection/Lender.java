package io.dbrouter.internal.connection;
import java.sql.SQLException;
import java.sql.Connection;

/** Gives a logical connection the physical ones that someone else holds, in place of the pools'. */
public interface Lender {
  Connection lend(Database database) throws SQLException;
}
