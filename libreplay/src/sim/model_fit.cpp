#include "sim/model_fit.h"

#include <fmt/format.h>

#include <set>

#include "core/typed_values.h"
#include "replay/error.h"

namespace replay {
namespace {

using Misfit = std::optional<std::string>;

class SchemaMatcher {
 public:
  SchemaMatcher(const TypeTable& recorded, const TypeTable& current)
      : recorded_(recorded), current_(current) {}

  // A queue, since a stranger's schema may chain more structs than the stack could.
  Misfit match() {
    enqueue(0, 0, "");
    while (!queue_.empty()) {
      const Pair pair = std::move(queue_.back());
      queue_.pop_back();
      const StructType& was = recorded_.structs()[pair.was];
      const StructType& now = current_.structs()[pair.now];
      for (const FieldType& field : was.fields) {
        if (Misfit misfit = matchField(field, was, now, pair.path + field.name)) return misfit;
      }
    }
    return std::nullopt;
  }

 private:
  struct Pair {
    std::size_t was;
    std::size_t now;
    std::string path;
  };

  void enqueue(std::size_t was, std::size_t now, std::string path) {
    if (seen_.emplace(was, now).second) queue_.push_back({was, now, std::move(path)});
  }

  Misfit matchField(const FieldType& was, const StructType& oldHolder, const StructType& holder,
                    const std::string& path) {
    const FieldType* now = holder.find(was.name);
    if (now == nullptr) return path + " was removed or renamed";
    const ValueType type = typeReadAs(was.type, now->type);
    if (was.type.kind != type.kind || was.type.listDepth != type.listDepth) {
      return path + " has another type";
    }
    // A lone field may become the first member of a new union.
    const bool sameMember = was.inUnion()
                                ? was.discriminant == now->discriminant &&
                                      oldHolder.discriminantOffset == holder.discriminantOffset
                                : !now->inUnion() || now->discriminant == 0;
    if (was.offset != now->offset || !sameMember) return path + " was renumbered";
    if (was.defaultBits != now->defaultBits || was.defaultMessage != now->defaultMessage) {
      return path + " has another default";
    }
    if (was.type.kind == TypeKind::Enum) {
      return matchEnum(recorded_.enums()[was.type.index], current_.enums()[type.index], path);
    }
    if (was.type.kind == TypeKind::Struct || was.type.kind == TypeKind::Group) {
      enqueue(was.type.index, type.index, path + ".");
    }
    return std::nullopt;
  }

  /// `now`, but where its lists' elements have become structs, with the type of their first field.
  [[nodiscard]] ValueType typeReadAs(ValueType was, ValueType now) const {
    if (!was.isList() || !now.isList()) return now;
    ValueType element = now.element();
    const FieldType* first = fieldForOldElements(was.element(), element, current_);
    if (first != nullptr && first->offset == 0 && first->defaultBits == 0 &&
        first->defaultMessage.empty() && !first->type.is(TypeKind::Bool)) {
      element = first->type;
    }
    element = typeReadAs(was.element(), element);
    ++element.listDepth;
    return element;
  }

  static Misfit matchEnum(const EnumType& was, const EnumType& now, const std::string& path) {
    for (std::size_t value = 0; value < was.names.size(); ++value) {
      if (value >= now.names.size() || was.names[value] != now.names[value]) {
        return fmt::format("the value {} of {} was removed or renumbered", was.names[value], path);
      }
    }
    return std::nullopt;
  }

  const TypeTable& recorded_;
  const TypeTable& current_;
  std::set<std::pair<std::size_t, std::size_t>> seen_;
  std::vector<Pair> queue_;
};

[[noreturn]] void refuse(const Message& problem) {
  throw Error(ErrorCode::Incompatible, problem + ", or " + Remedy::ForceModel + " to try anyway");
}

}  // namespace

std::optional<std::string> schemaMisfit(const Schema& recorded, const Schema& current) {
  if (recorded.encoding() != current.encoding()) {
    return fmt::format("they were {} and are now {}", recorded.name(), current.name());
  }
  const TypeTable* types = TypeTable::of(recorded);
  return types != nullptr ? SchemaMatcher(*types, *TypeTable::of(current)).match() : std::nullopt;
}

void requireFit(const ModelInfo& recorded, const ModelInfo& model) {
  if (!recorded.name.empty() && recorded.name != model.name) {
    refuse(fmt::format("it was recorded for the model \"{}\", not \"{}\"; ", recorded.name,
                       model.name) +
           Remedy::UseRecordedModel);
  }
  if (!recorded.content.empty() && recorded.content != model.content) {
    refuse(fmt::format("it was recorded with the content \"{}\", not \"{}\"; use that content",
                       recorded.content, model.content));
  }
  if (const Misfit misfit = schemaMisfit(recorded.commandSchema, model.commandSchema)) {
    // A migration matches the names of two schemas of one kind. A script goes by way of JSON.
    const bool canMigrate = recorded.commandSchema.encoding() == model.commandSchema.encoding();
    refuse("the model's command schema does not fit the replay's commands: " + *misfit + "; " +
           (canMigrate ? Message("run `replay migrate`") : Remedy::PlayAsScript));
  }
}

void requireSameContent(const RecordReader& reader, const Model& model,
                        const PlaybackOptions& options) try {
  const ModelInfo& recorded = reader.header().model;
  if (options.forceModel || recorded.name.empty() || !recorded.content.empty()) return;
  const ModelInfo now = model.info();
  if (now.name != recorded.name || now.content.empty()) return;
  refuse(fmt::format("it was recorded with no content, not with \"{}\"; run the game without that",
                     now.content));
} catch (const Error& error) {
  throw error.in(reader.name());
}

}  // namespace replay
