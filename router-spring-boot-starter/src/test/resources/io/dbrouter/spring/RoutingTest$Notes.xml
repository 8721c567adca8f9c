<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE mapper PUBLIC "-//mybatis.org//DTD Mapper 3.0//EN" "https://mybatis.org/dtd/mybatis-3-mapper.dtd">
<mapper namespace="io.dbrouter.spring.RoutingTest$Notes">
  <select id="find" resultType="string">
    SELECT body FROM note
    <where>
      <if test="userId != null">user_id = #{userId}</if>
    </where>
  </select>
</mapper>
