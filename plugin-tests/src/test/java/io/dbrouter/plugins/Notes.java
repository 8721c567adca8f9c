package io.dbrouter.plugins;

import com.baomidou.mybatisplus.core.mapper.BaseMapper;
import io.dbrouter.DBRouter;
import java.util.List;
import org.apache.ibatis.annotations.Mapper;
import org.apache.ibatis.annotations.Param;
import org.apache.ibatis.annotations.Select;

@Mapper
@DBRouter(key = "userId")
interface Notes extends BaseMapper<Note> {
  /** The key is in no parameter of the SQL, so only the route tells two calls apart. */
  @Select("SELECT id FROM note ORDER BY id")
  List<Long> ids(@Param("userId") String userId);
}
