//! The native part of the gem. It tells the engine how to read and make Ruby's values, and the engine does the rest.
//!
//! `schema`, `message_type` and `records` are the classes. `vm` holds all `unsafe` code, behind safe
//! functions.

#![deny(unsafe_code)]

mod envelope;
mod errors;
mod message_type;
mod options;
mod records;
mod schema;
#[allow(unsafe_code, reason = "it calls Ruby's C interface")]
mod vm;

use magnus::prelude::*;
use magnus::{Error, Ruby, TypedData, function, method};

use crate::message_type::Type;
use crate::records::Records;
use crate::schema::Schema;

#[magnus::init(name = "native")]
fn init(ruby: &Ruby) -> Result<(), Error> {
    let module = ruby.define_module("Triwire")?;

    let schema = module.define_class("Schema", ruby.class_object())?;
    schema.undef_default_alloc_func();
    schema.define_singleton_method("compile", function!(Schema::compile, 3))?;
    schema.define_method("build_type", method!(Type::new, 2))?;

    let records = module.define_class("Records", ruby.class_object())?;
    records.undef_default_alloc_func();
    records.define_private_method("longest_line", method!(Records::longest_line, 0))?;
    records.define_private_method("lacking", method!(Records::lacking, 1))?;
    records.define_private_method("decode", method!(Records::decode, 2))?;
    // magnus looks the class up once, which it cannot do after the constant has been made private.
    Records::class(ruby);

    let ty = module.define_class("Type", ruby.class_object())?;
    ty.undef_default_alloc_func();
    ty.define_method("name", method!(Type::name, 0))?;
    ty.define_method("format", method!(Type::format, 0))?;
    ty.define_method("encode", method!(Type::encode, 1))?;
    ty.define_method("encode_record", method!(Type::encode_record, -1))?;
    ty.define_method("decode", method!(Type::decode, -1))?;
    ty.define_method("records", method!(Type::records, 1))?;
    ty.define_method("convert_message", method!(Type::convert, 3))
}
