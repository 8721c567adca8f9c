-- Written once, with logical names. The router creates orders_000 to orders_003, and
-- order_line_000 to order_line_003, in each database. Valid on H2, MySQL and PostgreSQL.

CREATE TABLE orders (
  id        VARCHAR(36)    NOT NULL PRIMARY KEY,
  user_id   VARCHAR(64)    NOT NULL,
  total     DECIMAL(15, 2) NOT NULL,
  placed_at TIMESTAMP(6)   NOT NULL
);

CREATE INDEX orders_by_user ON orders (user_id, placed_at);

-- A line repeats its order's user_id, so both land on one shard and the foreign key can hold.
CREATE TABLE order_line (
  order_id   VARCHAR(36)   NOT NULL,
  line_no    INT           NOT NULL,
  user_id    VARCHAR(64)   NOT NULL,
  product    VARCHAR(100)  NOT NULL,
  quantity   INT           NOT NULL,
  unit_price DECIMAL(9, 2) NOT NULL,
  PRIMARY KEY (order_id, line_no),
  CONSTRAINT line_of_order FOREIGN KEY (order_id) REFERENCES orders (id)
);

CREATE INDEX lines_by_user ON order_line (user_id);
