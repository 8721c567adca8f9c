package io.dbrouter;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Runs a method on the shard of one of its arguments.
 *
 * <p>It goes on a method or a type, of a mapper or of any Spring bean, and is inherited. A method's
 * annotation wins over its type's.
 */
@Documented
@Retention(RetentionPolicy.RUNTIME)
@Target({ElementType.METHOD, ElementType.TYPE})
public @interface DBRouter {
  /**
   * The path to the key, such as {@code userId} or {@code order.userId}; {@code db-router.key} if
   * left out.
   *
   * <p>The path starts at the parameter of that name or {@code @Param}. If there is none, it starts
   * at a property of the one argument (bean, record or map) that has it. On an annotated method, a
   * lone scalar argument is the key whatever its name. Under a type's annotation, a method without
   * the key uses the enclosing route. With none, a mapper's statement goes where its SQL says, and
   * another bean's method fails.
   *
   * <p>On a mapper method the path may lead into the elements of a collection or an array, which
   * may also be the keys themselves. The rows of an insert, or a top-level {@code key IN}, are then
   * split by shard, and the results merged as for {@link AllShards}.
   */
  String key() default "";

  /**
   * The entry of {@code db-router.groups} that the key belongs to. If left out, it is that of the
   * type's annotation, or else the main group. The route does not apply to the tables of other
   * groups, which go where their SQL says.
   */
  String group() default "";
}
