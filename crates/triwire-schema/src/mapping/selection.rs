//! Types that have only the fields that some paths name.
//!
//! Each type that a path goes through is copied without its other fields, so writers need to know nothing of
//! selections, and readers only that they may pass over what such a type lacks. A type gets a copy for each set of
//! paths that enters it, and what a path ends at keeps its declared type.

use std::collections::{BTreeSet, HashMap};

use triwire::internal::Excerpt;
use triwire::internal::rules::json::open::OTHERS;
use triwire::internal::rules::spelling::suggest;

use super::{Bare, Field, Form, Kind, Mapping, Message, Presence, Style, UNION_TAG_SUFFIX};
use crate::Error;

/// How a type differs from the one that it was selected from.
#[derive(Clone, Debug)]
pub struct Selection {
    /// The declared type, as a position in [`Mapping::messages`].
    pub whole: usize,
    /// The fields that it lacks, in the order of their numbers.
    pub left_out: Vec<Field>,
    /// The names of the fields that it has only because they are required.
    pub unasked: Vec<String>,
}

/// What becomes of a required field that no path names.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Required {
    LeftOut,
    /// It is left out, but any key of a vector stays, since that tells which element is which.
    OnlyKeys,
    /// It stays, with only what is required inside it, so that readers of the whole schema accept the result.
    Kept,
}

/// The names that are left of a path.
type Path<'p> = &'p [&'p str];
type Paths<'p> = BTreeSet<Path<'p>>;

/// Stands in a path for the members of a union, without their fields.
const TAG: &str = "";

impl Mapping {
    /// A mapping with one more type, which has only `paths` of `root`, and the position of that type.
    pub fn select<'p>(
        &self,
        root: usize,
        paths: &[&'p str],
        required: Required,
    ) -> Result<(Self, usize), Error> {
        let resolve = |&path: &&'p str| {
            let refused =
                |cause| Error::new(format!("cannot select \"{}\": {cause}", Excerpt(path.as_bytes())));
            self.names_in(root, path).map_err(refused)
        };
        let paths = paths.iter().map(resolve).collect::<Result<Vec<_>, _>>()?;
        let mut selector =
            Selector { mapping: self, required, copies: Vec::new(), positions: HashMap::new() };
        let mut selected = self.clone();
        let root = match self.messages[root].well_known {
            Some(_) => root,
            None => selector.position(root, paths.iter().map(Vec::as_slice).collect(), false),
        };
        while let Some(copy) = selector.copies.get(selected.messages.len() - self.messages.len()) {
            selected.messages.push(selector.copy(copy.clone()));
        }
        Ok((selected, root))
    }

    /// Splits a path, and checks that it leads somewhere.
    fn names_in<'p>(&self, root: usize, path: &'p str) -> Result<Vec<&'p str>, String> {
        let (mut names, mut types) = (Vec::new(), vec![root]);
        for name in split(path)? {
            let (owners, mut inner, mut is_found) = (self.owners_within(&types), Vec::new(), false);
            let fields = || owners.iter().flat_map(|&ty| &self.messages[ty].fields);
            for field in fields().filter(|field| is_called(field, name)) {
                if field.name == OTHERS {
                    return Err(format!("`{OTHERS}` comes only with the whole of its message"));
                }
                is_found = true;
                inner.extend(field.message());
            }
            let union = name.strip_suffix(UNION_TAG_SUFFIX);
            match union.filter(|name| fields().any(|field| is_called(field, name) && self.is_union(field))) {
                _ if is_found => names.push(name),
                Some(union) => names.extend([union, TAG]),
                None => return Err(self.no_such_field(&types, &owners, names.last().copied(), name)),
            }
            types = inner;
        }
        Ok(names)
    }

    /// The types whose fields a path can name in a value of one of `types`.
    fn owners_within(&self, types: &[usize]) -> Vec<usize> {
        let (mut pending, mut met) = (types.to_vec(), BTreeSet::new());
        while let Some(ty) = pending.pop() {
            let message = &self.messages[ty];
            if message.well_known.is_none() && met.insert(ty) && (is_wrapper(message) || message.is_union()) {
                pending.extend(message.fields.iter().filter_map(Field::message));
            }
        }
        met.into_iter().filter(|&ty| !is_wrapper(&self.messages[ty])).collect()
    }

    fn no_such_field(&self, types: &[usize], owners: &[usize], before: Option<&str>, name: &str) -> String {
        const SHOWN: usize = 20;
        let first = types.first().map(|&ty| &self.messages[ty]);
        let Some(&owner) = owners.iter().find(|owner| types.contains(owner)).or(owners.first()) else {
            let before = before.map_or("the root".into(), |name| format!("`{}`", Excerpt(name.as_bytes())));
            return match first {
                Some(message) if message.well_known.is_some() => {
                    format!("{before} is a {}, which can only be kept whole", message.full_name)
                }
                Some(message) if message.form == Form::MapEntry => {
                    format!("the values of {before} have no fields, and a path names no key of a map")
                }
                _ => format!("{before} has no fields"),
            };
        };
        let fields = || owners.iter().flat_map(|&ty| &self.messages[ty].fields);
        let mut hint = suggest(name.as_bytes(), fields().flat_map(spellings));
        if let (true, message @ Message { fields, .. }) = (hint.is_empty(), &self.messages[owner])
            && !fields.is_empty()
        {
            let names = fields.iter().take(SHOWN).map(|field| field.name.as_str()).collect::<Vec<_>>();
            let more = if fields.len() > SHOWN { ", ..." } else { "" };
            let noun = if message.is_union() { "members" } else { "fields" };
            hint = format!("; its {noun} are {}{more}", names.join(", "));
        }
        format!("`{}` has no field \"{}\"{hint}", self.messages[owner].full_name, Excerpt(name.as_bytes()))
    }
}

/// The name of an extension is in brackets, and has dots of its own.
fn split(path: &str) -> Result<Vec<&str>, String> {
    let mut is_in_brackets = false;
    let parts = path.split(|letter| {
        is_in_brackets = letter == '[' || is_in_brackets && letter != ']';
        letter == '.' && !is_in_brackets
    });
    let check = |name| match name {
        "" => Err("a path is names with dots between them, such as lines.sku".into()),
        _ if !name.starts_with('[') && name.ends_with(']') => {
            Err("a path goes through all elements of a list or a map, and takes no index or key".into())
        }
        _ => Ok(name),
    };
    parts.map(check).collect()
}

fn spellings(field: &Field) -> [&str; 4] {
    [&field.name, field.json_name(Style::Proto), field.json_name(Style::Flatc), field.json_name(Style::Plain)]
}

fn is_called(field: &Field, name: &str) -> bool {
    spellings(field).contains(&name)
}

/// Whether JSON shows none of its own fields, so that a path goes through it without a name.
fn is_wrapper(message: &Message) -> bool {
    message.form == Form::MapEntry || message.bare.is_some_and(|form| form != Bare::Open)
}

/// What a copy is made of.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Original<'p> {
    ty: usize,
    paths: Paths<'p>,
    /// It is a union that must still have a member, whichever that is.
    keeps_members: bool,
}

struct Selector<'m, 'p> {
    mapping: &'m Mapping,
    required: Required,
    /// In the order of their positions. A list and not recursion, since types may hold each other.
    copies: Vec<Original<'p>>,
    positions: HashMap<Original<'p>, usize>,
}

impl<'p> Selector<'_, 'p> {
    fn position(&mut self, ty: usize, paths: Paths<'p>, keeps_members: bool) -> usize {
        *self.positions.entry(Original { ty, paths, keeps_members }).or_insert_with_key(|original| {
            self.copies.push(original.clone());
            self.mapping.messages.len() + self.copies.len() - 1
        })
    }

    fn copy(&mut self, Original { ty, paths, keeps_members }: Original<'p>) -> Message {
        let (mapping, message) = (self.mapping, &self.mapping.messages[ty]);
        let (mut fields, mut key, mut left_out, mut unasked) = (Vec::new(), None, Vec::new(), Vec::new());
        let has_tag = paths.contains(&[TAG][..]);
        for (index, field) in message.fields.iter().enumerate() {
            let inner: Paths<'p> = paths.iter().filter_map(|path| self.rest(message, field, path)).collect();
            let is_required = match self.required {
                Required::LeftOut => false,
                Required::OnlyKeys => message.key == Some(index),
                Required::Kept => field.presence == Presence::Required,
            };
            if inner.is_empty() && !(is_wrapper(message) || keeps_members || has_tag) {
                if !is_required {
                    left_out.push(field.clone());
                    continue;
                }
                unasked.push(field.name.clone());
            }
            let mut kept = field.clone();
            if let Kind::Message { index: child, .. } = &mut kept.kind
                && !inner.contains(&[][..])
                && mapping.messages[*child].well_known.is_none()
            {
                *child = self.position(*child, inner, is_required && mapping.is_union(field));
                // The member that it holds may be left out.
                if !is_required && mapping.is_union(field) && field.presence == Presence::Required {
                    kept.presence = Presence::Explicit;
                }
            }
            key = key.or((message.key == Some(index)).then_some(fields.len()));
            fields.push(kept);
        }
        left_out.extend(message.selection.iter().flat_map(|earlier| earlier.left_out.clone()));
        left_out.sort_by_key(|field| field.number);
        let whole = message.selection.as_ref().map_or(ty, |earlier| earlier.whole);
        let bare = message.bare.filter(|&form| form != Bare::Open);
        Message {
            fields,
            key,
            bare,
            selection: Some(Selection { whole, left_out, unasked }),
            ..message.clone()
        }
    }

    /// What `path` selects inside `field`, if it goes there. An empty path is all of it.
    fn rest(&self, owner: &Message, field: &Field, path: Path<'p>) -> Option<Path<'p>> {
        let (&name, rest) = path.split_first()?;
        let has_field = |message: &Message| message.fields.iter().any(|field| is_called(field, name));
        if is_wrapper(owner) {
            return Some(path);
        }
        if owner.is_union() && !has_field(owner) {
            return has_field(&self.mapping.messages[field.message()?]).then_some(path);
        }
        // One field's name may be another's key in JSON, and then means the first.
        let is_meant = field.name == name || !owner.fields.iter().any(|other| other.name == name);
        (is_called(field, name) && is_meant).then_some(rest)
    }
}
