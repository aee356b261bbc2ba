//! Describes the model of a `.fbs` as flatc does.

use std::collections::BTreeMap;

use super::paths;
use super::reflection::{
    Call, Enum, Feature, Field, File, Item, Kind, Member, Object, Schema, Service, Shape, Type, vtable_offset,
};
use crate::fbs::{StructLayout, struct_layouts};
use crate::mapping::{UNION_NONE, UNION_TAG_SUFFIX};
use crate::model::{self, Annotation, Constant, Count, Literal, Model, Presence, Scope};

pub(super) fn reflect(model: &Model) -> Schema {
    Reflector::new(model).schema()
}

/// Sorts the full names, and gives each with the position that it had among the `scopes`.
fn ranked<'a>(scopes: impl Iterator<Item = &'a Scope>) -> Vec<(&'a str, usize)> {
    let mut names: Vec<_> = scopes.map(|scope| scope.full_name.as_str()).zip(0..).collect();
    names.sort_unstable();
    names
}

fn rank(names: &[(&str, usize)], name: &str) -> usize {
    names.partition_point(|&(other, _)| other < name)
}

fn sorted<T>(items: impl Iterator<Item = T>, name: impl Fn(&T) -> &String) -> Vec<T> {
    let mut items: Vec<_> = items.collect();
    items.sort_by(|a, b| name(a).cmp(name(b)));
    items
}

pub(super) struct Reflector<'a> {
    model: &'a Model,
    layouts: Vec<Option<StructLayout>>,
    /// The name that the binary schema gives to each file.
    paths: Vec<String>,
    objects: Vec<(&'a str, usize)>,
    enums: Vec<(&'a str, usize)>,
}

impl<'a> Reflector<'a> {
    pub fn new(model: &'a Model) -> Self {
        let (enums, unions) =
            (model.enums.iter().map(|it| &it.scope), model.unions.iter().map(|it| &it.scope));
        Self {
            model,
            layouts: struct_layouts(model),
            paths: paths::of_files(model),
            objects: ranked(model.messages.iter().map(|it| &it.scope)),
            enums: ranked(enums.chain(unions)),
        }
    }

    /// Describes a single object, since describing all of them at once can take much memory.
    pub fn object_named(&self, name: &str) -> Option<Object> {
        let &(_, id) = self.objects.get(rank(&self.objects, name)).filter(|found| found.0 == name)?;
        Some(self.object(&self.model.messages[id], self.layouts[id].as_ref()))
    }

    /// As [`Schema::name_of`].
    pub fn name_of(&self, ty: Type) -> Option<&str> {
        Some(if ty.kind == Kind::Object { &self.objects } else { &self.enums }[ty.index?].0)
    }

    fn schema(&self) -> Schema {
        let model = self.model;
        let inputs = || model.inputs.iter().map(|&input| &model[input]);
        let main = inputs().find(|file| file.root_type.is_some()).or(inputs().next());
        let objects =
            model.messages.iter().zip(&self.layouts).map(|(it, layout)| self.object(it, layout.as_ref()));
        let enums = model.enums.iter().map(|it| self.enumeration(it));
        let fields = model.messages.iter().flat_map(|message| &message.fields);
        let identifier = main.and_then(|file| file.file_identifier);
        Schema {
            objects: sorted(objects, |it| &it.item.name),
            enums: sorted(enums.chain(model.unions.iter().map(|it| self.union(it))), |it| &it.item.name),
            services: sorted(model.services.iter().map(|it| self.service(it)), |it| &it.item.name),
            identifier: identifier.map_or(String::new(), |bytes| String::from_utf8_lossy(&bytes).into()),
            extension: main.and_then(|file| file.file_extension.clone()).unwrap_or_default(),
            root: main.and_then(|file| file.root_type).map(|id| self.object_index(id)),
            features: fields.flat_map(features).fold(0, |all, feature| all | feature as u64),
            files: sorted(model.files.iter().zip(&self.paths).map(|it| self.file(it)), |it| &it.path),
        }
    }

    fn file(&self, (file, path): (&model::File, &String)) -> File {
        let includes = file.imports.iter().map(|import| self.paths[import.file.0].clone());
        File { path: path.clone(), includes: sorted(includes, |path| path) }
    }

    fn object(&self, message: &model::Message, layout: Option<&StructLayout>) -> Object {
        let mut fields = Vec::new();
        for (position, declared) in message.fields.iter().enumerate() {
            let mut field = self.field(declared);
            if let Some(layout) = layout {
                field.offset = layout.offsets[position] as u16;
                field.padding = layout.paddings[position] as u16;
            }
            fields.extend(matches!(declared.ty, model::Type::Union(_)).then(|| tag_of(&field)));
            fields.push(field);
        }
        Object {
            item: definition(&message.item, &message.scope),
            file: self.paths[message.scope.file.0].clone(),
            is_struct: layout.is_some(),
            fields: sorted(fields.into_iter(), |it| &it.item.name),
            gaps: Vec::new(),
            align: layout.map_or(1, |it| it.align),
            size: layout.map_or(0, |it| it.size),
        }
    }

    fn field(&self, field: &model::Field) -> Field {
        let (mut item, attributes) = (item(&field.item), field.attributes);
        if item.has("cpp_type") && !item.has("cpp_ptr_type") {
            item.attributes.push(("cpp_ptr_type".into(), "naked".into()));
            item.attributes.sort();
        }
        let shape = match field.count {
            Count::One => Shape::One,
            Count::Many if attributes.vector64 => Shape::Vector64,
            Count::Many => Shape::Vector,
            Count::Exactly(length) => Shape::Array(length),
        };
        // The attribute is read again, because the model does not keep a deprecated field required.
        let required = item.has("required") || (attributes.key && field.ty == model::Type::String);
        Field {
            item,
            ty: Type { shape, ..self.ty(field.ty) },
            id: field.id as u16,
            offset: vtable_offset(field.id as u16),
            padding: 0,
            default_integer: match field.default {
                Some(Constant::Bool(value)) => value.into(),
                Some(Constant::Integer(value)) => value as i64,
                _ => 0,
            },
            default_real: field.item.spelling.real_default,
            deprecated: field.item.deprecated,
            required,
            key: attributes.key,
            optional: field.presence == Presence::Explicit && !required && field.default.is_none(),
            offset64: attributes.offset64,
        }
    }

    fn ty(&self, ty: model::Type) -> Type {
        let model = self.model;
        let (kind, index) = match ty {
            model::Type::Scalar(scalar) => (Kind::Scalar(scalar), None),
            model::Type::String | model::Type::Bytes => (Kind::String, None),
            model::Type::Enum(id) => {
                (Kind::Scalar(model[id].underlying), Some(self.enum_index(&model[id].scope)))
            }
            model::Type::Union(id) => (Kind::Union, Some(self.enum_index(&model[id].scope))),
            model::Type::Message(id) => (Kind::Object, Some(self.object_index(id))),
        };
        Type { kind, shape: Shape::One, index }
    }

    fn enumeration(&self, declared: &model::Enum) -> Enum {
        let member = |value: &model::EnumValue| Member {
            item: item(&value.item),
            value: value.number as i64,
            ty: Type::default(),
        };
        Enum {
            item: definition(&declared.item, &declared.scope),
            file: self.paths[declared.scope.file.0].clone(),
            is_union: false,
            underlying: self.underlying(Kind::Scalar(declared.underlying), &declared.scope),
            members: declared.values.iter().map(member).collect(),
        }
    }

    fn union(&self, union: &model::Union) -> Enum {
        let none = Member { item: Item { name: UNION_NONE.into(), ..Item::default() }, ..Member::default() };
        let member = |member: &model::UnionMember| Member {
            item: item(&member.item),
            value: member.tag as i64,
            ty: self.ty(member.ty),
        };
        let mut members: Vec<_> = union.members.iter().map(member).chain([none]).collect();
        members.sort_by_key(|member| union.underlying.integer(member.value as u64));
        let kind =
            if union.item.spelling.has_underlying { Kind::Scalar(union.underlying) } else { Kind::Tag };
        Enum {
            item: definition(&union.item, &union.scope),
            file: self.paths[union.scope.file.0].clone(),
            is_union: true,
            underlying: self.underlying(kind, &union.scope),
            members,
        }
    }

    fn underlying(&self, kind: Kind, of: &Scope) -> Type {
        Type { kind, shape: Shape::One, index: Some(self.enum_index(of)) }
    }

    fn service(&self, service: &model::Service) -> Service {
        let call = |method: &model::Method| Call {
            item: item(&method.item),
            request: self.object_index(method.request),
            response: self.object_index(method.response),
        };
        Service {
            item: definition(&service.item, &service.scope),
            file: self.paths[service.scope.file.0].clone(),
            calls: service.methods.iter().map(call).collect(),
        }
    }

    fn object_index(&self, id: model::MessageId) -> usize {
        rank(&self.objects, &self.model[id].scope.full_name)
    }

    fn enum_index(&self, scope: &Scope) -> usize {
        rank(&self.enums, &scope.full_name)
    }
}

fn definition(declared: &model::Item, scope: &Scope) -> Item {
    Item { name: scope.full_name.clone(), ..item(declared) }
}

fn item(item: &model::Item) -> Item {
    Item {
        name: item.name.clone(),
        attributes: attributes_of(item),
        doc_lines: item.spelling.doc_lines.clone(),
    }
}

/// The name and the value of each attribute, sorted by name.
pub(crate) fn attributes_of(item: &model::Item) -> Vec<(String, String)> {
    // In reverse, so that the first of two with one name counts.
    let attributes = item.options.iter().rev().map(|it| (it.name[0].name.clone(), value(it)));
    attributes.collect::<BTreeMap<_, _>>().into_iter().collect()
}

fn value(attribute: &Annotation) -> String {
    match &attribute.value {
        Some(Literal::Text(text)) => String::from_utf8_lossy(text).into(),
        Some(Literal::Integer(number)) => number.to_string(),
        _ => "0".into(),
    }
}

/// The field that holds the tag of `union`.
fn tag_of(union: &Field) -> Field {
    let (id, is_vector) = (union.id - 1, union.ty.shape != Shape::One);
    Field {
        item: Item {
            name: format!("{}{UNION_TAG_SUFFIX}", union.item.name),
            attributes: union.item.has("id").then(|| ("id".into(), id.to_string())).into_iter().collect(),
            doc_lines: Vec::new(),
        },
        ty: Type { kind: Kind::Tag, ..union.ty },
        id,
        offset: union.offset - 2,
        deprecated: union.deprecated,
        required: is_vector && union.required,
        optional: is_vector && union.optional,
        ..Field::default()
    }
}

fn is_scalar(field: &model::Field) -> bool {
    field.count == Count::One && matches!(field.ty, model::Type::Scalar(_) | model::Type::Enum(_))
}

fn features(field: &model::Field) -> impl Iterator<Item = Feature> {
    let is_union = matches!(field.ty, model::Type::Union(_));
    let all = [
        (Feature::Arrays, matches!(field.count, Count::Exactly(_))),
        (Feature::UnionVectors, is_union && field.count == Count::Many),
        (Feature::OptionalScalars, is_scalar(field) && field.presence == Presence::Explicit),
        (Feature::VectorAndStringDefaults, !is_scalar(field) && field.default.is_some()),
    ];
    all.into_iter().filter_map(|(feature, is_used)| is_used.then_some(feature))
}
