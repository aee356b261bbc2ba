//! For each Protobuf library that can be read in place, a function `checksum` that visits every field.

use heck::{ToSnakeCase, ToUpperCamelCase};
use proc_macro2::{Ident, Span, TokenStream};
use prost_types::FieldDescriptorProto;
use prost_types::field_descriptor_proto::{Label, Type};
use quote::{ToTokens, format_ident, quote};

use crate::flat::{Flat, Named, fields};

#[derive(Clone, Copy, PartialEq)]
enum Library {
    Triwire,
    BuffaEager,
    BuffaLazy,
    Quick,
    Upb,
}

/// A module for each peer's form.
pub fn peers(flat: &Flat) -> TokenStream {
    let [eager, lazy, quick, upb] = [Library::BuffaEager, Library::BuffaLazy, Library::Quick, Library::Upb]
        .map(|library| Walk { flat, library }.items());
    quote! {
        pub mod eager_read { #eager }
        pub mod lazy_read { #lazy }
        pub mod quick_read { #quick }
        pub mod upb_read { #upb }
    }
}

pub fn triwire(flat: &Flat) -> TokenStream {
    Walk { flat, library: Library::Triwire }.items()
}

/// Types are given by their full names in the original schema.
struct Walk<'a> {
    flat: &'a Flat,
    library: Library,
}

impl Walk<'_> {
    fn items(&self) -> TokenStream {
        let enums = self.flat.enums.keys().map(|name| self.enum_as_number(name));
        let visitors = self.flat.messages.keys().map(|name| self.visitor(name));
        let (root, visit) = (self.reader(&self.flat.root), self.call(&self.flat.root));
        quote! {
            use bench_rust_peers::checksum::{Checksum, Number};

            #[inline]
            pub fn checksum(value: #root) -> anyhow::Result<u64> {
                let mut total = Checksum::default();
                let sum = &mut total;
                #visit
                Ok(total.finish())
            }
            #(#enums)*
            #(#visitors)*
        }
    }

    fn enum_as_number(&self, full_name: &str) -> TokenStream {
        let name = format_ident!("{}", self.flat.enums[full_name].name);
        let (ty, number) = match self.library {
            Library::Triwire => (triwire_path(full_name, ""), quote!(self.0)),
            Library::BuffaEager => (quote!(super::buffa::#name), quote!(self as i32)),
            Library::BuffaLazy => return quote!(), // It has the eager views' enums.
            Library::Quick => (quote!(super::quick_borrowed::#name), quote!(self as i32)),
            Library::Upb => (quote!(super::upb::#name), quote!(i32::from(self))),
        };
        quote! {
            impl Number for #ty {
                #[inline(always)]
                fn bits(self) -> Option<u64> { (#number).bits() }
            }
        }
    }

    /// The type that a message is read through.
    fn reader(&self, message: &str) -> TokenStream {
        let Named { name, declared } = &self.flat.messages[message];
        let path = |suffix| match self.flat.group_owner(message) {
            Some(owner) => {
                let module = format_ident!("{}", owner.name.to_snake_case());
                let name = format_ident!("{}{suffix}", declared.name());
                quote!(#module::#name)
            }
            None => format_ident!("{name}{suffix}").into_token_stream(),
        };
        let (plain, view, lazy) = (format_ident!("{name}"), path("View"), path("LazyView"));
        match self.library {
            Library::Triwire => {
                let view = triwire_path(message, "View");
                quote!(&#view)
            }
            Library::BuffaEager => quote!(&super::buffa::#view),
            Library::BuffaLazy => quote!(&super::buffa::#lazy),
            Library::Quick => quote!(&super::quick_borrowed::#plain),
            Library::Upb => quote!(super::upb::#view),
        }
    }

    fn visitor_name(&self, message: &str) -> Ident {
        format_ident!("visit_{}", self.flat.messages[message].name.to_snake_case())
    }

    /// Only lazy views can fail on the way.
    fn call(&self, message: &str) -> TokenStream {
        let (visitor, check) =
            (self.visitor_name(message), (self.library == Library::BuffaLazy).then(|| quote!(?)));
        quote!(#visitor(value, sum) #check;)
    }

    fn visitor(&self, message: &str) -> TokenStream {
        let (name, reader) = (self.visitor_name(message), self.reader(message));
        let declared = &self.flat.messages[message].declared;
        let fields = fields(declared, None).map(|field| self.visit_field(field));
        let oneofs = (0..)
            .zip(&declared.oneof_decl)
            .map(|(index, oneof)| self.visit_oneof(message, index, oneof.name()));
        let body = quote!(#(#fields)* #(#oneofs)*);
        let signature = quote!(#[inline] pub fn #name(value: #reader, sum: &mut Checksum));
        match self.library {
            Library::BuffaLazy => quote!(#signature -> Result<(), ::buffa::DecodeError> { #body Ok(()) }),
            _ => quote!(#signature { #body }),
        }
    }

    fn visit_field(&self, field: &FieldDescriptorProto) -> TokenStream {
        if self.library == Library::BuffaLazy && field.r#type() == Type::Group {
            // The groups of a lazy view are eager views.
            let visit = Walk { flat: self.flat, library: Library::BuffaEager }.visit_field(field);
            let visitor = self.visitor_name(field.type_name());
            return quote!({ use super::eager_read::#visitor; #visit });
        }
        let (name, visit) = (self.accessor(field.name()), self.visit(field));
        let is_message = matches!(field.r#type(), Type::Message | Type::Group);
        match (field.label(), self.library) {
            (Label::Repeated, Library::Upb) => quote!(for value in value.#name() { #visit }),
            (Label::Repeated, Library::BuffaLazy) if is_message => {
                quote!(for value in value.#name.iter() { let value = &value?; #visit })
            }
            (Label::Repeated, _) => quote!(for value in value.#name.iter() { #visit }),
            (_, Library::Upb) if is_message => {
                let has = format_ident!("has_{}", field.name());
                quote!(if value.#has() { let value = value.#name(); #visit })
            }
            (_, Library::BuffaEager) if is_message => {
                quote!(if let Some(value) = value.#name.as_option() { #visit })
            }
            (_, Library::BuffaLazy) if is_message => {
                quote!(if let Some(value) = &value.#name.get()? { #visit })
            }
            _ if is_message => quote!(if let Some(value) = &value.#name { #visit }),
            (_, Library::Upb) => quote!({ let value = value.#name(); #visit }),
            _ => quote!({ let value = &value.#name; #visit }),
        }
    }

    fn visit_oneof(&self, message: &str, index: i32, oneof: &str) -> TokenStream {
        let owner = &self.flat.messages[message];
        let (name, camel) = (self.accessor(oneof), oneof.to_upper_camel_case());
        let module = format_ident!("{}", owner.name.to_snake_case());
        // The members of a lazy view's oneof are eager views.
        let eager = Walk { flat: self.flat, library: Library::BuffaEager };
        let arms = fields(&owner.declared, Some(index)).map(|field| {
            let variant = format_ident!("{}", field.name().to_upper_camel_case());
            let pattern = match self.library {
                Library::Triwire => {
                    let ty = triwire_path(&format!("{message}.{camel}"), "View");
                    quote!(Some(#ty::#variant(value)))
                }
                Library::BuffaEager | Library::BuffaLazy => {
                    let ty = format_ident!("{camel}");
                    quote!(Some(super::buffa::__buffa::view::oneof::#module::#ty::#variant(value)))
                }
                Library::Quick => {
                    let (module, ty) = (format_ident!("mod_{}", owner.name), format_ident!("OneOf{oneof}"));
                    let variant = self.accessor(field.name());
                    quote!(super::quick_borrowed::#module::#ty::#variant(value))
                }
                Library::Upb => {
                    let ty = format_ident!("{camel}Oneof");
                    quote!(super::upb::#module::#ty::#variant(value))
                }
            };
            if self.library == Library::BuffaLazy && field.r#type() == Type::Message {
                let call = eager.call(field.type_name());
                return quote!(#pattern => { super::eager_read::#call });
            }
            let visit = self.visit(field);
            quote!(#pattern => { #visit })
        });
        let subject = if self.library == Library::Upb { quote!(value.#name()) } else { quote!(&value.#name) };
        quote!(match #subject { #(#arms)* _ => {} })
    }

    /// Statements that add one of the field's values, in `value`, to `sum`.
    fn visit(&self, field: &FieldDescriptorProto) -> TokenStream {
        let is_buffa = matches!(self.library, Library::BuffaEager | Library::BuffaLazy);
        match field.r#type() {
            Type::Message | Type::Group => self.call(field.type_name()),
            Type::String | Type::Bytes => quote!(sum.text(&value);),
            Type::Enum if is_buffa && self.flat.is_proto3 => quote!(sum.number(value.to_i32(), 0);),
            _ => {
                let default = self.default(field);
                quote!(sum.number(value, #default);)
            }
        }
    }

    fn default(&self, field: &FieldDescriptorProto) -> i32 {
        if let Some(owner) = self.flat.enums.get(field.type_name()) {
            let values = &owner.declared.value;
            return values
                .iter()
                .find(|value| value.name() == field.default_value())
                .unwrap_or(&values[0])
                .number();
        }
        match field.default_value() {
            "" | "false" => 0,
            "true" => 1,
            number => number.parse().expect("a default that fits 32 bits"),
        }
    }

    fn accessor(&self, field: &str) -> Ident {
        match (self.library, field) {
            (Library::Quick, "type" | "str") => format_ident!("{field}_pb"),
            _ => Ident::new_raw(field, Span::call_site()),
        }
    }
}

/// triwire has the original schema, with a module for each package and each outer message.
fn triwire_path(full_name: &str, suffix: &str) -> TokenStream {
    let (scope, name) = full_name.rsplit_once('.').expect("a full name");
    let modules = scope.split('.').skip(1).map(|part| format_ident!("{}", part.to_snake_case()));
    let name = format_ident!("{}{suffix}", name.to_upper_camel_case());
    quote!(generated::#(#modules::)* #name)
}
