# frozen_string_literal: true

require "mkmf"
require "tmpdir"
require_relative "cargo"

# Cargo does the work here, in a folder that goes away, and make only installs the result.
Dir.mktmpdir("triwire") { |target| Triwire::Cargo.build(target, Dir.pwd) }

$INSTALLFILES << ["./#{Triwire::Cargo::LIBRARY}", "$(RUBYARCHDIR)"] # rubocop:disable Style/GlobalVars
create_makefile("triwire/native")
