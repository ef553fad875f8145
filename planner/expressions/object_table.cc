#include "planner/expressions/object_table.h"

#include <algorithm>
#include <bit>
#include <functional>
#include <iterator>
#include <limits>
#include <utility>

#include "absl/strings/str_cat.h"
#include "planner/base/error.h"
#include "planner/expressions/limits.h"
#include "planner/expressions/names.h"
#include "planner/expressions/spelling.h"

namespace surefoot {
namespace {

// Only a run can come near this: an instance closes its holes long before.
constexpr size_t kMaxPositions = 2 * kMaxObjects;

// As many as leave room in an id for every rank, and for every annex that objects could need.
int PositionBits(size_t types) {
  int bits = static_cast<int>(std::bit_width(kMaxObjects));
  while ((types << bits) + kMaxPositions + (size_t{1} << bits) >
         std::numeric_limits<ObjectId>::max()) {
    --bits;
  }
  return bits;
}

}  // namespace

absl::StatusOr<ObjectTable> ObjectTable::Create(const Vocabulary& vocabulary) {
  const size_t types = vocabulary.types.size();
  const auto declared = std::make_shared<Declared>();
  RankTypes(vocabulary, *declared);
  declared->layer.names.resize(types);

  ObjectTable table;
  table.declared_ = declared;
  table.added_.names.resize(types);
  table.position_bits_ = PositionBits(types);
  table.first_annexed_id_ = static_cast<ObjectId>(types << table.position_bits_);
  for (const ObjectTypeId type : declared->types_by_rank) {
    SUREFOOT_TRY(table.Add(vocabulary.types[type].objects, type, vocabulary, declared->layer));
  }
  table.ListIntervals();
  return table;
}

absl::StatusOr<ObjectTable> ObjectTable::With(const ObjectsByType& objects,
                                              const Vocabulary& vocabulary) const {
  ObjectTable table = *this;
  for (const auto& [name, names] : objects) {
    const auto type = vocabulary.type_ids.find(name);
    if (type == vocabulary.type_ids.end()) {
      const auto hint = DidYouMean(Speller().Closest(name, vocabulary.types, &ObjectType::name));
      return absl::InvalidArgumentError(
          absl::StrCat("the role has no type ", Quoted(name), hint.empty() ? "" : "; ", hint));
    }
    SUREFOOT_TRY(table.Add(names, type->second, vocabulary, table.added_));
  }
  table.ListIntervals();
  return table;
}

ObjectTable ObjectTable::Without(std::span<const ObjectId> objects) const {
  ObjectTable table = *this;
  for (const ObjectId object : objects) {
    table.added_.index.Erase(Indexed{static_cast<uint32_t>(NameHash()(Name(object))), object});
    table.added_.fingerprint += absl::Hash<ObjectId>()(object);
    table.holes_.push_back(object);
  }
  std::ranges::sort(table.holes_);
  table.ListIntervals();
  return table;
}

std::vector<ObjectId> ObjectTable::AddedSince(const ObjectTable& earlier) const {
  std::vector<ObjectId> added;
  for (int rank = 0; rank < std::ssize(declared_->types); ++rank) {
    for (int position = earlier.CountAtRank(rank); position < CountAtRank(rank); ++position) {
      if (!IsRemoved(IdOf(rank, position))) added.push_back(IdOf(rank, position));
    }
  }
  return added;
}

std::vector<ObjectId> ObjectTable::RemovedSince(const ObjectTable& earlier) const {
  std::vector<ObjectId> removed;
  std::ranges::set_difference(holes_, earlier.holes_, std::back_inserter(removed));
  std::erase_if(removed, [&](ObjectId object) {
    return PositionOf(object) >= earlier.CountAtRank(RankOf(object));
  });
  return removed;
}

void ObjectTable::RankTypes(const Vocabulary& vocabulary, Declared& declared) {
  std::vector<ObjectTypeId> roots;
  std::vector<std::vector<ObjectTypeId>> children(vocabulary.types.size());
  for (ObjectTypeId type = 0; type < std::ssize(children); ++type) {
    const ObjectTypeId parent = vocabulary.types[type].parent;
    (parent == kNoObjectType ? roots : children[parent]).push_back(type);
  }
  declared.types.resize(children.size());
  const auto next_rank = [&] { return static_cast<int>(declared.types_by_rank.size()); };
  const std::function<void(ObjectTypeId, ObjectTypeId)> visit = [&](ObjectTypeId type,
                                                                    ObjectTypeId root) {
    declared.types[type] = {.first_rank = next_rank(), .root = root};
    declared.types_by_rank.push_back(type);
    for (const ObjectTypeId child : children[type]) visit(child, root);
    declared.types[type].end_rank = next_rank();
  };
  for (const ObjectTypeId root : roots) visit(root, root);
}

// `layer` is one of this table's two.
absl::Status ObjectTable::Add(const std::vector<std::string>& names, ObjectTypeId type,
                              const Vocabulary& vocabulary, Layer& layer) {
  const int rank = FirstRank(type);
  for (const std::string& name : names) {
    if (const ObjectId known = Find(name); known != kNoObject) {
      if (TypeOf(known) == type) continue;
      return absl::InvalidArgumentError(absl::StrCat("the object ", Quoted(name),
                                                     " is given two types, ",
                                                     Quoted(vocabulary.types[TypeOf(known)].name),
                                                     " and ", Quoted(vocabulary.types[type].name)));
    }
    if (const std::string fault = NameFault(name, NameKind::kObject); !fault.empty()) {
      return absl::InvalidArgumentError(absl::StrCat("the object name ", Quoted(name), " ", fault));
    }
    if (declared_->layer.index.size() + added_count() == kMaxObjects) {
      return absl::ResourceExhaustedError(absl::StrCat("there are over ", kMaxObjects, " objects"));
    }
    if (declared_->layer.index.size() + added_count() + hole_count() == kMaxPositions) {
      return absl::ResourceExhaustedError(
          absl::StrCat("over ", kMaxPositions, " objects have come and gone"));
    }
    const int position = CountAtRank(rank);
    if (position > 0 && LowBits(position) == 0) AddAnnex(rank, position);
    const size_t hash = NameHash()(name);
    const ObjectId object = IdOf(rank, position);
    layer.names[rank].Append(name);
    layer.index.Insert({static_cast<uint32_t>(hash), object});
    layer.text_bytes += HeapBytes(Name(object));
    layer.fingerprint += absl::Hash<std::pair<size_t, ObjectId>>()({hash, object});
  }
  return absl::OkStatus();
}

ObjectId ObjectTable::AnnexedIdOf(int rank, int position) const {
  return annex_ids_.at({rank, position - LowBits(position)}) + LowBits(position);
}

void ObjectTable::AddAnnex(int rank, int first_position) {
  annex_ids_[{rank, first_position}] =
      first_annexed_id_ + (static_cast<int>(annexes_.size()) << position_bits_);
  annexes_.push_back({rank, first_position});
}

void ObjectTable::ListIntervals() {
  intervals_.clear();
  first_intervals_.clear();
  int earlier = 0;
  const auto list = [&](ObjectId first, ObjectId end) {
    if (first < end) intervals_.push_back({first, end, earlier});
    earlier += end - first;
  };
  for (int rank = 0; rank < std::ssize(declared_->types); ++rank) {
    first_intervals_.push_back(static_cast<int>(intervals_.size()));
    const int count = CountAtRank(rank);
    for (int position = 0; position < count; position += 1 << position_bits_) {
      ObjectId first = IdOf(rank, position);
      const ObjectId end = first + std::min(count - position, 1 << position_bits_);
      for (auto hole = std::ranges::lower_bound(holes_, first); hole != holes_.end() && *hole < end;
           ++hole) {
        list(first, *hole);
        first = *hole + 1;
      }
      list(first, end);
    }
  }
  first_intervals_.push_back(static_cast<int>(intervals_.size()));
  intervals_.push_back({kNoObject, kNoObject, earlier});
}

ObjectId ObjectTable::Find(std::string_view name) const {
  const Sought sought = {static_cast<uint32_t>(NameHash()(name)), name, this};
  const Indexed* found = declared_->layer.index.Find(sought);
  if (found == nullptr) found = added_.index.Find(sought);
  return found == nullptr ? kNoObject : found->object;
}

std::vector<int> ObjectTable::MostPositions() const {
  std::vector<int> most(declared_->types.size());
  for (ObjectTypeId type = 0; type < std::ssize(most); ++type) {
    for (int rank = FirstRank(type); rank < EndRank(type); ++rank) {
      most[type] = std::max(most[type], CountAtRank(rank));
    }
  }
  return most;
}

void ObjectTable::AddGeneration() {
  Generation starts = {0};
  for (int rank = 0; rank < std::ssize(declared_->types); ++rank) {
    const auto count = static_cast<unsigned>(CountAtRank(rank));
    starts.push_back(starts.back() + (count == 0 ? 0 : static_cast<int>(std::bit_ceil(count))));
  }
  if (!generations_.empty() && *generations_.back() == starts) return;
  generations_.emplace_back().Write() = std::move(starts);
}

ObjectsByType ObjectTable::Added(const Vocabulary& vocabulary) const {
  ObjectsByType objects;
  for (int rank = 0; rank < std::ssize(added_.names); ++rank) {
    std::vector<std::string> list;
    list.reserve(added_.names[rank].size());
    for (int position = declared_->layer.names[rank].size(); position < CountAtRank(rank);
         ++position) {
      const ObjectId object = IdOf(rank, position);
      if (!IsRemoved(object)) list.push_back(Name(object));
    }
    if (list.empty()) continue;
    objects[vocabulary.types[declared_->types_by_rank[rank]].name] = std::move(list);
  }
  return objects;
}

bool ObjectTable::HasSameObjects(const ObjectTable& other) const {
  const auto same = [](const auto& a, const auto& b) { return *a == *b; };
  return fingerprint() == other.fingerprint() && added_.names == other.added_.names &&
         holes_ == other.holes_ && annexes_ == other.annexes_ &&
         std::ranges::equal(generations_, other.generations_, same);
}

size_t ObjectTable::declared_bytes() const {
  return Allocated(sizeof(Declared)) + HeapBytes(declared_->types, declared_->types_by_rank) +
         declared_->layer.bytes();
}

size_t ObjectTable::added_bytes() const {
  size_t bytes = added_.bytes() + HeapBytes(holes_, intervals_, first_intervals_) +
                 BlockBytes(annexes_) + BlockBytes(annex_ids_);
  for (const CopyOnWrite<Generation>& generation : generations_) bytes += HeapBytes(*generation);
  return bytes;
}

size_t ObjectTable::Layer::bytes() const {
  size_t total = BlockBytes(names) + index.BytesApartFrom({}) + text_bytes;
  for (const Names& list : names) total += list.page_bytes();
  return total;
}

void ObjectTable::Names::Append(const std::string& name) {
  if (size_ % kPageSize == 0) pages_.emplace_back();
  std::vector<std::string>& page = pages_.back().Write();
  // A copied page has no room to spare, and doubling it could overshoot the size of a page.
  if (page.size() == page.capacity()) page.reserve(std::bit_ceil(page.size() + 1));
  page.push_back(name);
  ++size_;
}

bool ObjectTable::Names::operator==(const Names& other) const {
  return std::ranges::equal(pages_, other.pages_, [](const auto& a, const auto& b) {
    return a.SharesWith(b) || *a == *b;
  });
}

size_t ObjectTable::Names::page_bytes() const {
  size_t bytes = BlockBytes(pages_);
  for (const auto& page : pages_)
    bytes += Allocated(sizeof(std::vector<std::string>) + sizeof(int)) + BlockBytes(*page);
  return bytes;
}

}  // namespace surefoot
