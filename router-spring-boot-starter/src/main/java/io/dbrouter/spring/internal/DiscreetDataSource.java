package io.dbrouter.spring.internal;

import io.dbrouter.internal.config.JdbcUrl;
import java.sql.Connection;
import java.sql.Driver;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.Properties;
import org.springframework.jdbc.datasource.AbstractDriverBasedDataSource;

/**
 * Connects for a pool whose URL holds a password. A pool logs its URL and its driver's errors, and
 * hands those errors to every caller while the database is away.
 */
final class DiscreetDataSource extends AbstractDriverBasedDataSource {
  private final JdbcUrl url;
  private final Driver driver;

  DiscreetDataSource(JdbcUrl url, Driver driver) {
    this.url = url;
    this.driver = driver;
  }

  @Override
  protected Connection getConnectionFromDriver(Properties properties) throws SQLException {
    return url.connect(driver, properties);
  }

  // As HikariCP's own data source does, since drivers take the timeout from there.

  @Override
  public void setLoginTimeout(int seconds) {
    DriverManager.setLoginTimeout(seconds);
  }

  @Override
  public int getLoginTimeout() {
    return DriverManager.getLoginTimeout();
  }
}
