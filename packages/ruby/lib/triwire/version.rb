# frozen_string_literal: true

module Triwire
  VERSION = "0.2.0"
end
