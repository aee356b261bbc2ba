//! Widens shapes until they hold the values of a sample.

use super::json::Json;
use super::shapes::{ShapeId, Shapes};

pub fn absorb(shapes: &mut Shapes, shape: ShapeId, value: &Json<'_>) {
    match value {
        Json::Null => shapes[shape].null = true,
        Json::Bool(_) => shapes[shape].bool = true,
        &Json::Integer(value) => shapes[shape].add_integers((value, value)),
        Json::Float => shapes[shape].float = true,
        Json::String(_) => shapes[shape].string = true,
        Json::Array(values) => {
            let elements = shapes.elements(shape);
            values.iter().for_each(|value| absorb(shapes, elements, value));
        }
        Json::Object(members) => {
            let object = shapes.object(shape);
            shapes[object].instances += 1;
            shapes[object].members += members.len() as u64;
            for (key, value) in members {
                let member = shapes.member(object, key);
                absorb(shapes, member, value);
            }
        }
    }
}
