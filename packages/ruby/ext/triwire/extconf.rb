# frozen_string_literal: true

require "tmpdir"
require_relative "cargo"

# Cargo does the work here, in a folder that goes away, and make only installs the result.
Dir.mktmpdir("triwire") { |target| Triwire::Cargo.build(target, Dir.pwd) }

File.write("Makefile", <<~MAKEFILE)
  sitearchdir = #{RbConfig::CONFIG["sitearchdir"]}

  all clean:

  install:
  \tmkdir -p "$(DESTDIR)$(sitearchdir)"
  \tmv triwire "$(DESTDIR)$(sitearchdir)"
MAKEFILE
