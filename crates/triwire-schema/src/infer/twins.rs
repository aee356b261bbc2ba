//! Merges the objects that are one type, as the nodes of a tree are.
//!
//! Two objects merge if that mixes no kinds of value, and they either have the same keys, or share half of
//! their keys and lie one within the other or under the same key.

use std::collections::{HashMap, HashSet, VecDeque};

use super::maps::overlap;
use super::shapes::{ObjectId, ShapeId, Shapes};

/// An object is compared with at most this many ancestors, objects under its key, and objects with its keys.
const MOST_CANDIDATES: usize = 8;

struct Place {
    object: ObjectId,
    /// The key that leads to it.
    key: String,
    /// The position of the place around it.
    parent: Option<usize>,
}

/// A sample shows only some of each type, so the keys of twins need not be the same.
pub fn merge(shapes: &mut Shapes, root: ShapeId) {
    // Merging only makes the schema easier to read, so it may give up on a graph that takes too long.
    let mut fuel = 100_000 + 50 * shapes.len();
    let (mut places, mut seen) = (Vec::<Place>::new(), HashSet::new());
    let (mut by_key, mut by_fields) = (HashMap::<_, Vec<_>>::new(), HashMap::<_, Vec<_>>::new());
    let mut pending = VecDeque::from([(root, String::new(), None)]);
    while let Some((shape, key, parent)) = pending.pop_front() {
        if !seen.insert(shapes.shape_id(shape)) {
            continue;
        }
        pending.extend(shapes[shape].array.map(|elements| (elements, key.clone(), parent)));
        let Some(object) = shapes[shape].object else { continue };
        let position = places.len();
        let children: Vec<_> = shapes[object].children().collect();
        let under = |name: &str| if name.is_empty() { key.clone() } else { name.to_owned() };
        pending.extend(children.iter().map(|&(name, child)| (child, under(name), Some(position))));

        let mut fields: Vec<_> = shapes[object].fields.iter().map(|(key, _)| key.clone()).collect();
        fields.sort();
        let count = fields.len();
        let (namesakes, equals) =
            (by_key.entry(key.clone()).or_default(), by_fields.entry(fields).or_default());
        let is_alike = |&at: &usize| overlap(&shapes[places[at].object], &shapes[object]);
        // Fewer than three keys, such as `id` and `name`, prove little, so the places must also be related.
        let is_near =
            |&at: &usize| places[at].key == key || count >= 3 || count > 0 && places[at].parent == parent;
        let ancestors = std::iter::successors(parent, |&at: &usize| places[at].parent).take(MOST_CANDIDATES);
        let candidates =
            ancestors.chain(latest(namesakes)).filter(is_alike).chain(latest(equals).filter(is_near));
        let twin =
            candidates.map(|at| places[at].object).find(|&other| fit(shapes, other, object, &mut fuel));
        match twin {
            Some(twin) => shapes.merge_objects(twin, object),
            None => [namesakes, equals].into_iter().for_each(|list| list.push(position)),
        }
        places.push(Place { object, key, parent });
    }
}

fn latest(positions: &[usize]) -> impl Iterator<Item = usize> {
    positions.iter().rev().take(MOST_CANDIDATES).copied()
}

/// Whether merging them would mix no kinds of value, at any depth.
fn fit(shapes: &Shapes, a: ObjectId, b: ObjectId, fuel: &mut usize) -> bool {
    let (mut pending, mut seen) = (Vec::new(), HashSet::new());
    let pair_up = |a: ObjectId, b: ObjectId, pending: &mut Vec<_>| {
        if shapes.object_id(a) == shapes.object_id(b) {
            return true;
        }
        let (a, b) = (&shapes[a], &shapes[b]);
        pending.extend(a.map.zip(b.map).map(|(a, b)| (a.values, b.values)));
        pending.extend(b.fields.iter().filter_map(|(key, shape)| Some((a.field(key)?, *shape))));
        let is_empty = a.children().next().is_none() || b.children().next().is_none();
        is_empty || a.map.is_some() == b.map.is_some()
    };
    let mut fits = pair_up(a, b, &mut pending);
    while fits && let Some((a, b)) = pending.pop() {
        let Some(left) = fuel.checked_sub(1) else { return false };
        *fuel = left;
        if seen.insert((shapes.shape_id(a), shapes.shape_id(b))) {
            let (a, b) = (&shapes[a], &shapes[b]);
            pending.extend(a.array.zip(b.array));
            fits = (a.kind_set() | b.kind_set()).count_ones() == a.kinds().max(b.kinds())
                && a.object.zip(b.object).is_none_or(|(a, b)| pair_up(a, b, &mut pending));
        }
    }
    fits
}
