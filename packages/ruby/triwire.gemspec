# frozen_string_literal: true

require_relative "lib/triwire/version"

Gem::Specification.new do |gem|
  gem.name = "triwire"
  gem.version = Triwire::VERSION
  gem.summary = "Hashes to Protobuf, FlatBuffers and JSON, with a .proto or .fbs that is loaded at run time"
  gem.authors = ["The triwire project"]
  gem.licenses = ["MIT", "Apache-2.0"]
  gem.required_ruby_version = ">= 3.1"
  gem.requirements = ["Rust 1.89 or later", "A C compiler", "libclang"]
  gem.metadata["rubygems_mfa_required"] = "true"

  gem.extensions = ["ext/triwire/extconf.rb"]
  sources = %w[
    LICENSE-* {lib,sig}/**/* ext/triwire/{*.rb,Cargo.*} ext/triwire/{compat,src}/**/*
    ext/triwire/crates/triwire{,-schema,-dynamic}/{Cargo.toml,src/**/*}
  ]
  gem.files = Dir.glob(sources, base: __dir__).select { |path| File.file?(File.join(__dir__, path)) }
end
