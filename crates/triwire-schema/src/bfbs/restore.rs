//! Puts back the built-in attributes that flatc leaves out unless it is asked for them, as far as
//! the rest of the file shows them.

use std::collections::HashSet;

use super::reflection::{Item, Kind, Member, Object, Schema, Shape};
use crate::model::Scalar;

pub(super) fn restore(schema: &mut Schema) {
    for index in 0..schema.objects.len() {
        let object = &schema.objects[index];
        if object.is_struct && object.align > natural_align(schema, object) {
            let align = object.align.to_string();
            add(&mut schema.objects[index].item, "force_align", &align);
        }
    }
    for field in schema.objects.iter_mut().flat_map(|object| &mut object.fields) {
        if field.item.has("flexbuffer") || field.item.has("nested_flatbuffer") {
            // The model ignores an enum that such bytes are declared as, so it is dropped here too.
            field.ty.index.take_if(|_| field.ty.kind == Kind::Scalar(Scalar::U8));
        }
        let is_vector64 = field.ty.shape == Shape::Vector64;
        let flags = [
            ("deprecated", field.deprecated),
            ("required", field.required && !(field.key && field.ty.kind == Kind::String)),
            ("key", field.key),
            ("vector64", is_vector64),
            ("offset64", field.offset64 && !is_vector64),
        ];
        flags.into_iter().filter(|&(_, is_set)| is_set).for_each(|(name, _)| add(&mut field.item, name, "0"));
    }
    for index in flag_sets(schema) {
        add(&mut schema.enums[index].item, "bit_flags", "0");
    }
}

fn add(item: &mut Item, name: &str, value: &str) {
    if !item.has(name) {
        item.attributes.push((name.into(), value.into()));
    }
}

fn natural_align(schema: &Schema, object: &Object) -> u32 {
    let aligns = object.fields.iter().map(|field| match field.ty.kind {
        Kind::Scalar(scalar) => scalar.size() as u32,
        _ => schema.object_of(field.ty).map_or(1, |inner| inner.align),
    });
    aligns.max().unwrap_or(1)
}

/// The enums that must be bit flags: each value is one bit, and some field's default is none of them.
fn flag_sets(schema: &Schema) -> HashSet<usize> {
    let is_bit = |value: i64| (value as u64).is_power_of_two();
    let mask = |members: &[Member]| {
        members.iter().try_fold(0, |mask, member| is_bit(member.value).then_some(mask | member.value))
    };
    let masks: Vec<_> = schema.enums.iter().map(|it| mask(&it.members).filter(|_| !it.is_union)).collect();
    let fields = schema.objects.iter().flat_map(|object| &object.fields);
    let with_default = fields.filter(|field| {
        let has_default = match field.ty.shape {
            Shape::One => !field.optional,
            Shape::Array(_) => true,
            Shape::Vector | Shape::Vector64 => false,
        };
        has_default && matches!(field.ty.kind, Kind::Scalar(_))
    });
    let proofs = with_default.filter_map(|field| {
        let (index, default) = (field.ty.index?, field.default_integer);
        let is_member = masks[index]? & default != 0 && is_bit(default);
        (!is_member).then_some(index)
    });
    proofs.collect()
}
