//! For each FlatBuffers library, a function `checksum` that visits every field. The schema may not be recursive.

use anyhow::{Context, Result};
use heck::ToUpperCamelCase;
use planus_types::ast::IntegerType;
use planus_types::intermediate::{DeclarationIndex, DeclarationKind, Declarations, SimpleType, TypeKind};
use proc_macro2::{Ident, Span, TokenStream};
use quote::{format_ident, quote};

#[derive(Clone, Copy, PartialEq)]
enum Library {
    Triwire,
    Flatc,
    Planus,
}

/// A schema, whose fields all have names in snake case.
pub struct Walk<'a> {
    declarations: &'a Declarations,
    namespace: Ident,
    root: DeclarationIndex,
}

impl<'a> Walk<'a> {
    pub fn new(declarations: &'a Declarations, root: &str) -> Result<Self> {
        let found = declarations.iter_declarations().find(|(_, path, _)| path.0.join(".") == root);
        let (root, path, _) = found.context("the root type is missing")?;
        Ok(Self { declarations, namespace: format_ident!("{}", path.0[0]), root })
    }

    /// The modules `flatc_read` and `planus_read`.
    pub fn peers(&self) -> TokenStream {
        let (flatc, planus) = (self.checksum(Library::Flatc), self.checksum(Library::Planus));
        quote! {
            pub mod flatc_read { #flatc }
            pub mod planus_read { #planus }
        }
    }

    pub fn triwire(&self) -> TokenStream {
        self.checksum(Library::Triwire)
    }

    fn checksum(&self, library: Library) -> TokenStream {
        let (root, visit) = (self.reader(library, self.root), self.visit_declared(library, self.root));
        quote! {
            #[inline]
            pub fn checksum(value: #root<'_>) -> anyhow::Result<u64> {
                let mut sum = bench_rust_peers::checksum::Checksum::default();
                #visit
                Ok(sum.finish())
            }
        }
    }

    /// The type that reads a table or a union. For flatc's unions, the type of the tag.
    fn reader(&self, library: Library, index: DeclarationIndex) -> TokenStream {
        let name = self.declarations.get_declaration(index).0.0.last().expect("a name");
        let (namespace, camel) = (&self.namespace, name.to_upper_camel_case());
        let (module, name) = match library {
            Library::Triwire => (quote!(generated::#namespace), format_ident!("{camel}Table")),
            Library::Flatc => (quote!(super::flatc), format_ident!("{name}")),
            Library::Planus => (quote!(super::planus::#namespace), format_ident!("{camel}Ref")),
        };
        quote!(#module::#name)
    }

    /// Statements that add the table or struct in `value` to `sum`.
    fn visit_declared(&self, library: Library, index: DeclarationIndex) -> TokenStream {
        match &self.declarations.get_declaration(index).1.kind {
            DeclarationKind::Table(table) => {
                let fields = table.fields.iter().filter(|(_, field)| !field.deprecated);
                fields.map(|(name, field)| self.visit_field(library, name, &field.type_.kind)).collect()
            }
            DeclarationKind::Struct(declared) => {
                let members = declared.fields.iter().map(|(name, member)| {
                    let (name, visit) = (accessor(library, name), self.visit_simple(library, &member.type_));
                    let call = (library != Library::Triwire).then(|| quote!(()));
                    quote!({ let value = value.#name #call; #visit })
                });
                members.collect()
            }
            other => panic!("a {} has no fields", other.kind_as_str()),
        }
    }

    fn visit_field(&self, library: Library, name: &str, kind: &TypeKind) -> TokenStream {
        let (accessor, check) = (accessor(library, name), (library == Library::Planus).then(|| quote!(?)));
        let read = quote!(value.#accessor() #check);
        if let TypeKind::Union(index) = kind {
            return self.visit_union(library, name, *index, read);
        }
        let visit = self.visit(library, kind);
        if kind.is_scalar() {
            quote!({ let value = #read; #visit })
        } else {
            quote!(if let Some(value) = #read { #visit })
        }
    }

    /// A union counts as its tag and its member.
    fn visit_union(
        &self,
        library: Library,
        field: &str,
        index: DeclarationIndex,
        read: TokenStream,
    ) -> TokenStream {
        let DeclarationKind::Union(union) = &self.declarations.get_declaration(index).1.kind else {
            unreachable!("a union's type is a union")
        };
        let reader = self.reader(library, index);
        let arms = (1u8..).zip(&union.variants).map(|(tag, (name, variant))| {
            let TypeKind::Table(table) = variant.type_.kind else { panic!("{name} is no table") };
            let (member, visit) = (self.reader(library, table), self.visit_declared(library, table));
            let (camel, visit) =
                (format_ident!("{}", name.to_upper_camel_case()), quote!(sum.number(#tag, 0); #visit));
            match library {
                Library::Triwire => quote!(#reader::#camel(value) => { #visit }),
                Library::Planus => quote!(Some(#reader::#camel(value)) => { #visit }),
                // What its accessor for the member does, once the tag is known.
                Library::Flatc => quote!(#tag => if let Some(table) = #read {
                    let value = unsafe { #member::init_from_table(table) };
                    #visit
                }),
            }
        });
        let tag = format_ident!("{field}_type");
        let subject = if library == Library::Flatc { quote!(value.#tag().0) } else { read.clone() };
        quote!(match #subject { #(#arms)* _ => {} })
    }

    /// Statements that add `value` to `sum`.
    fn visit(&self, library: Library, kind: &TypeKind) -> TokenStream {
        match kind {
            TypeKind::SimpleType(simple) => self.visit_simple(library, simple),
            TypeKind::String => quote!(sum.text(&value);),
            TypeKind::Table(index) => self.visit_declared(library, *index),
            TypeKind::Vector(item) => match &item.kind {
                TypeKind::SimpleType(SimpleType::Integer(IntegerType::U8)) => match library {
                    Library::Flatc => quote!(sum.text(&value.bytes());),
                    _ => quote!(sum.text(&value);),
                },
                item => {
                    let is_fallible = !matches!(item, TypeKind::SimpleType(simple) if !matches!(simple, SimpleType::Enum(_)));
                    let check =
                        (library == Library::Planus && is_fallible).then(|| quote!(let value = value?;));
                    let visit = self.visit(library, item);
                    quote!(for value in value { #check #visit })
                }
            },
            TypeKind::Union(_) | TypeKind::Array(..) => {
                panic!("arrays and vectors of unions are not supported")
            }
        }
    }

    fn visit_simple(&self, library: Library, simple: &SimpleType) -> TokenStream {
        match simple {
            SimpleType::Struct(index) => self.visit_declared(library, *index),
            SimpleType::Enum(_) if library == Library::Planus => quote!(sum.number(value as i64, 0);),
            SimpleType::Enum(_) => quote!(sum.number(value.0, 0);),
            _ => quote!(sum.number(value, 0);),
        }
    }
}

fn accessor(library: Library, field: &str) -> Ident {
    match (library, field) {
        (Library::Flatc | Library::Planus, "type") => format_ident!("type_"),
        _ => Ident::new_raw(field, Span::call_site()),
    }
}
