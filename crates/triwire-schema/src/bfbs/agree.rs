//! Checks the layout in a binary schema. The file states where each field lies, and the rules of the language
//! also derive it. Other programs may go by either, so the two must agree.

use super::reflect::Reflector;
use super::reflection::{Field, Object, Schema};

/// Compares the file's `stated` layout with the one `derived` from its compiled model. The error is the text
/// of a cause, with no place.
pub(super) fn check(stated: &Schema, derived: &Reflector) -> Result<(), String> {
    for object in &stated.objects {
        let name = &object.item.name;
        let twin = &derived.object_named(name).ok_or_else(|| format!("`{name}` is not defined"))?;
        check_object((stated, object), (derived, twin)).map_err(|cause| format!("in `{name}`, {cause}"))?;
    }
    Ok(())
}

fn check_object(
    (stated, object): (&Schema, &Object),
    (derived, twin): (&Reflector, &Object),
) -> Result<(), String> {
    let (fields, twins) = (object.fields_by_id(), twin.fields_by_id());
    for (field, twin) in fields.iter().zip(&twins) {
        let Field { item, ty, id, offset, .. } = field;
        let name = &item.name;
        if *name != twin.item.name {
            return Err(format!("`{name}` has the id {id}, where `{}` belongs", twin.item.name));
        }
        if (*id, *offset) != (twin.id, twin.offset) {
            let (due_id, due_offset) = (twin.id, twin.offset);
            return Err(format!(
                "`{name}` has the id {id} and the offset {offset}, not {due_id} and {due_offset}"
            ));
        }
        if (ty.kind, ty.shape, stated.name_of(*ty)) != (twin.ty.kind, twin.ty.shape, derived.name_of(twin.ty))
        {
            return Err(format!(
                "the type of `{name}` contradicts the definition or the attribute that it goes with"
            ));
        }
    }
    if let Some(field) = fields.get(twins.len()) {
        return Err(format!("the tag `{}` belongs to no union", field.item.name));
    }
    if let Some(field) = twins.get(fields.len()) {
        return Err(format!("the field `{}` is missing", field.item.name));
    }
    if object.is_struct && (object.size, object.align) != (twin.size, twin.align) {
        let (size, align) = (object.size, object.align);
        return Err(format!(
            "the size is {size} and the alignment {align}, not {} and {}",
            twin.size, twin.align
        ));
    }
    Ok(())
}
