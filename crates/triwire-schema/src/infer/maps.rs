//! Finds the objects of a sample whose keys are data, and not the names of fields.

use super::shapes::{Object, ShapeId, Shapes};

/// Turns such objects into maps. It works from the root down, since merging a map's values tells more about
/// them.
pub fn find(shapes: &mut Shapes, root: ShapeId) {
    let mut pending = vec![root];
    while let Some(shape) = pending.pop() {
        pending.extend(shapes[shape].array);
        let Some(object) = shapes[shape].object else { continue };
        if is_map(shapes, &shapes[object]) {
            shapes.make_map(object);
        }
        pending.extend(shapes[object].children().map(|(_, child)| child));
    }
}

/// An object is a map if every key looks like data, and either its values are of one kind or it has eight keys.
/// With values of one kind it is also a map if it has ten keys that seldom recur between records, or if no key
/// recurs and it has 50 of them, or eight that hold similar objects.
fn is_map(shapes: &Shapes, object: &Object) -> bool {
    let (keys, values) =
        (|| object.fields.iter().map(|(key, _)| key), || object.children().map(|it| &shapes[it.1]));
    let (count, kinds) = (object.fields.len() as u64, values().fold(0, |set, shape| set | shape.kind_set()));
    let is_uniform = kinds.count_ones() <= 1;
    let has_values_of_one_type = || {
        let mut objects = values().map(|shape| shape.object.map(|id| &shapes[id]));
        let first = objects.next().flatten();
        first.is_some_and(|first| objects.all(|other| other.is_some_and(|other| overlap(first, other))))
    };
    let keys_are_data = count > 0 && keys().all(|key| is_data(key));
    let keys_seldom_recur = count >= 10 && object.instances >= 5 && object.members < 2 * count;
    // If no key came twice and there are many, the keys are data. A wide type would repeat its keys.
    let is_listing = object.members == count && (count >= 50 || count >= 8 && has_values_of_one_type());
    keys_are_data && (is_uniform || count >= 8) || is_uniform && (keys_seldom_recur || is_listing)
}

/// Whether a key looks like an id, a date, a path or an address.
fn is_data(key: &str) -> bool {
    let digits = key.bytes().filter(u8::is_ascii_digit).count();
    let is_address = key.contains('/') || key.find('@').is_some_and(|at| at > 0);
    digits >= 4 || digits > 0 && !key.contains(char::is_alphabetic) || is_address
}

/// Whether they share at least half of the keys that either has.
pub fn overlap(a: &Object, b: &Object) -> bool {
    let shared = b.fields.iter().filter(|(key, _)| a.field(key).is_some()).count();
    shared > 0 && 3 * shared >= a.fields.len() + b.fields.len()
}
