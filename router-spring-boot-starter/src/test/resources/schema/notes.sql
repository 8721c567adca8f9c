CREATE TABLE note (user_id BIGINT, body VARCHAR(99));
