#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/status/statusor.h"
#include "planner/base/shared_shards.h"
#include "planner/expressions/object_range.h"
#include "planner/expressions/text.h"
#include "planner/expressions/vocabulary.h"

namespace surefoot {

// Object names by the name of their type.
using ObjectsByType = std::map<std::string, std::vector<std::string>>;

// A role's objects, and those that an instance adds.
//
// An id is two numbers side by side: the rank of the object's own type in a depth-first walk of
// the types, and its position among the objects of exactly that type. So a new object changes no
// id, the ids do not depend on which type got its objects first, and a type with its subtypes has
// one span of ranks.
//
// With thousands of types, too few bits are left for every position. A type that runs out goes on
// in an *annex*, whose ids have a number past the last rank in place of the type's own.
//
// A removed object leaves a *hole*. Its id is never used again and keeps its name and type, but
// nothing finds, lists or counts it. A table that is built anew has no holes.
//
// Copies share the role's objects for good, and added ones a page at a time.
class ObjectTable {
 public:
  // With the objects that the role declares. Requires that no type has more
  // than kMaxTypeDepth ancestors.
  static absl::StatusOr<ObjectTable> Create(const Vocabulary& vocabulary);

  // A copy with more objects. Adding an object again to its type does nothing.
  absl::StatusOr<ObjectTable> With(const ObjectsByType& objects,
                                   const Vocabulary& vocabulary) const;

  // A copy with holes for these, each of which must be an added object and come once.
  ObjectTable Without(std::span<const ObjectId> objects) const;

  bool IsDeclared(ObjectId object) const {
    return PositionOf(object) < declared_->layer.names[RankOf(object)].size();
  }
  bool IsRemoved(ObjectId object) const { return std::ranges::binary_search(holes_, object); }
  bool AnyIsRemoved(std::span<const ObjectId> objects) const {
    return std::ranges::any_of(objects, [this](ObjectId object) { return IsRemoved(object); });
  }
  size_t hole_count() const { return holes_.size(); }
  // These two require a table from which this one was made.
  std::vector<ObjectId> AddedSince(const ObjectTable& earlier) const;
  std::vector<ObjectId> RemovedSince(const ObjectTable& earlier) const;

  // kNoObject if there is none.
  ObjectId Find(std::string_view name) const;
  const std::string& Name(ObjectId object) const {
    const int position = PositionOf(object);
    const Names& declared = declared_->layer.names[RankOf(object)];
    return position < declared.size() ? declared[position]
                                      : added_.names[RankOf(object)][position - declared.size()];
  }
  // Name, as a function.
  auto NameOf() const {
    return [this](ObjectId object) -> const std::string& { return Name(object); };
  }
  ObjectTypeId TypeOf(ObjectId object) const { return declared_->types_by_rank[RankOf(object)]; }

  // These four include the objects of subtypes.
  ObjectRange Of(ObjectTypeId type) const {
    return {&intervals_[first_intervals_[FirstRank(type)]],
            &intervals_[first_intervals_[EndRank(type)]]};
  }
  int Count(ObjectTypeId type) const { return static_cast<int>(Of(type).size()); }
  // False for kNoObject.
  bool Has(ObjectTypeId type, ObjectId object) const {
    return RankOf(object) >= FirstRank(type) && RankOf(object) < EndRank(type);
  }
  // By type: the most objects that it, or any one of its subtypes, has as its own, holes included.
  std::vector<int> MostPositions() const;
  ObjectRange All() const { return {&intervals_.front(), &intervals_.back()}; }

  // Every type is a subtype of itself.
  bool IsSubtype(ObjectTypeId type, ObjectTypeId ancestor) const {
    return FirstRank(type) >= FirstRank(ancestor) && FirstRank(type) < EndRank(ancestor);
  }
  ObjectTypeId RootOf(ObjectTypeId type) const { return declared_->types[type].root; }

  // The parts of an id, and the ranks of a type and its subtypes.
  int RankOf(ObjectId object) const {
    return object < first_annexed_id_ ? object >> position_bits_ : AnnexOf(object).rank;
  }
  int PositionOf(ObjectId object) const {
    return LowBits(object) + (object < first_annexed_id_ ? 0 : AnnexOf(object).first_position);
  }
  ObjectId IdOf(int rank, int position) const {
    if (position == LowBits(position)) return rank << position_bits_ | position;
    return AnnexedIdOf(rank, position);
  }
  int FirstRank(ObjectTypeId type) const { return declared_->types[type].first_rank; }
  int EndRank(ObjectTypeId type) const { return declared_->types[type].end_rank; }

  // A generation gives each rank a span of numbers with room for all its objects, and as many again
  // at most: rank R has those from `[R]` up to `[R + 1]`. They are only ever added, and only for
  // SlotLayout, which says what they are for.
  using Generation = std::vector<int>;
  std::span<const CopyOnWrite<Generation>> generations() const { return generations_; }
  // Does nothing if the last one still has room.
  void AddGeneration();

  // The objects that the role does not declare, each type's in the order in which they came.
  ObjectsByType Added(const Vocabulary& vocabulary) const;
  size_t added_count() const { return added_.index.size(); }
  // For tables of one role: whether they have the same objects under the same ids, and the same
  // generations. If so, they have the same fingerprint, which holds for the life of the process.
  bool HasSameObjects(const ObjectTable& other) const;
  uint64_t fingerprint() const { return added_.fingerprint; }

  // The memory of the role's part, and of the rest.
  size_t declared_bytes() const;
  size_t added_bytes() const;

 private:
  // A list of names, in pages.
  class Names {
   public:
    int size() const { return size_; }
    const std::string& operator[](int index) const {
      return (*pages_[index / kPageSize])[index % kPageSize];
    }
    void Append(const std::string& name);
    bool operator==(const Names& other) const;
    size_t page_bytes() const;

   private:
    static constexpr unsigned kPageSize = 512;

    int size_ = 0;
    std::vector<CopyOnWrite<std::vector<std::string>>> pages_;
  };

  // The index holds no second copy of a name, so a search for one brings the table along.
  struct Indexed {
    uint32_t hash = 0;
    ObjectId object = kNoObject;
  };
  struct Sought {
    uint32_t hash = 0;
    std::string_view name;
    const ObjectTable* table = nullptr;
  };
  struct IndexHash {
    using is_transparent = void;
    size_t operator()(const auto& key) const { return key.hash; }
  };
  struct ShardHash {
    size_t operator()(const auto& key) const { return key.hash >> 20; }
  };
  struct IndexEqual {
    using is_transparent = void;
    bool operator()(const Indexed& a, const Indexed& b) const { return a.object == b.object; }
    bool operator()(const Indexed& a, const Sought& b) const {
      return a.hash == b.hash && b.table->Name(a.object) == b.name;
    }
  };

  // The role's objects, or the added ones.
  struct Layer {
    size_t bytes() const;

    std::vector<Names> names;  // By rank.
    SharedShards<absl::flat_hash_set<Indexed, IndexHash, IndexEqual>, ShardHash> index;
    size_t text_bytes = 0;  // Of names too long to fit in their strings.
    uint64_t fingerprint = 0;
  };

  struct Extent {
    int first_rank = 0;  // Its own.
    int end_rank = 0;
    ObjectTypeId root = kNoObjectType;
  };

  struct Declared {
    std::vector<Extent> types;
    std::vector<ObjectTypeId> types_by_rank;
    Layer layer;
  };

  struct Annex {
    int rank = 0;
    int first_position = 0;

    bool operator==(const Annex&) const = default;
  };

  int LowBits(int number) const { return number & ((1 << position_bits_) - 1); }
  const Annex& AnnexOf(ObjectId object) const {
    return annexes_[(object - first_annexed_id_) >> position_bits_];
  }
  ObjectId AnnexedIdOf(int rank, int position) const;
  void AddAnnex(int rank, int first_position);

  static void RankTypes(const Vocabulary& vocabulary, Declared& declared);
  int CountAtRank(int rank) const {
    return declared_->layer.names[rank].size() + added_.names[rank].size();
  }
  absl::Status Add(const std::vector<std::string>& names, ObjectTypeId type,
                   const Vocabulary& vocabulary, Layer& layer);
  void ListIntervals();

  std::shared_ptr<const Declared> declared_;
  int position_bits_ = 0;
  ObjectId first_annexed_id_ = 0;
  std::vector<Annex> annexes_;                                    // In the order of their ids.
  absl::flat_hash_map<std::pair<int, int>, ObjectId> annex_ids_;  // The first id of each.
  Layer added_;
  std::vector<ObjectId> holes_;  // Ascending.
  std::vector<CopyOnWrite<Generation>> generations_;
  std::vector<IdInterval> intervals_;  // By rank and position. The last only marks the end.
  std::vector<int> first_intervals_;   // By rank: the first interval at or after it.
};

}  // namespace surefoot
