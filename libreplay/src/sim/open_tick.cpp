#include "sim/open_tick.h"

#include <fmt/format.h>

#include <algorithm>

namespace replay {

template <typename Change>
void OpenTick::amend(Change change) try {
  change();
} catch (const Error& error) {
  throw error.at(play_.tick).in(name_);
}

void OpenTick::open(TickBuffer& next, TickBudget budget) {
  std::swap<TickBuffer>(play_, next);
  play_.clearOutcome();
  budget_ = std::move(budget);
  isOpen_ = true;
}

void OpenTick::addHash(std::string_view channel, Bytes value, bool byModel) {
  amend([&] {
    if (channel.empty() || value.empty())
      throw Error(ErrorCode::BadInput, "a channel's hash needs a name and a value");
    budget_.add(Hash{channel, value, 0, byModel});
    play_.channels.emplace_back(channel, toBuffer(value), byModel);
  });
}

void OpenTick::reject(std::size_t command, std::string reason) {
  amend([&] {
    std::vector<Rejection>& list = play_.rejections;
    const auto place = std::ranges::lower_bound(list, command, {}, &Rejection::command);
    if (command >= play_.commandCount() || (place != list.end() && place->command == command)) {
      throw Error(ErrorCode::BadInput,
                  fmt::format("command {} is not there or is rejected already; count from 0 "
                              "within the tick",
                              command));
    }
    Rejection rejection{static_cast<std::uint32_t>(command), std::move(reason)};
    budget_.add(rejection);
    list.insert(place, std::move(rejection));
  });
}

void OpenTick::mark(Marker marker) {
  amend([&] { budget_.add(marker); });
  play_.markers.push_back(std::move(marker));
}

void OpenTick::attach(Attachment attachment) {
  amend([&] { budget_.add(attachment); });
  play_.attachments.push_back(std::move(attachment));
}

void OpenTick::setKeyframe(Keyframe keyframe) {
  amend([&] { checkKeyframe(keyframe); });
  play_.keyframe = std::move(keyframe);
}

void OpenTick::copyKeyframe(std::optional<Bytes> save, std::optional<Bytes> view) {
  amend([&] { checkStateSize(save.value_or(Bytes()).size() + view.value_or(Bytes()).size()); });
  Keyframe keyframe = play_.keyframe ? std::move(*play_.keyframe) : output_.takeSpare();
  play_.keyframe.reset();
  keyframe.canResume = save || !view;
  copyInto(keyframe.save, save.value_or(Bytes()));
  view ? copyInto(keyframe.view ? *keyframe.view : keyframe.view.emplace(), *view)
       : keyframe.view.reset();
  setKeyframe(std::move(keyframe));
}

void OpenTick::setView(ViewSource source, Bytes view) {
  amend([&] {
    if (source != ViewSource::Offer) checkStateSize(view.size() + 1);
    writer_.setView(play_, source, view);
  });
}

}  // namespace replay
