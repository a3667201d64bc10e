cmake_minimum_required(VERSION 3.20)
project(eventrec_digikam LANGUAGES CXX)

set(DIGIKAM_SOURCE_DIR "" CACHE PATH "The unpacked source of the installed digiKam")
if(NOT EXISTS "${DIGIKAM_SOURCE_DIR}/core/libs/dplugins")
    message(FATAL_ERROR "Pass -DDIGIKAM_SOURCE_DIR=<the unpacked source of your digiKam>.")
endif()

file(STRINGS "${DIGIKAM_SOURCE_DIR}/CMakeLists.txt" version_lines REGEX "^set\\(DIGIKAM_(MAJOR|MINOR|PATCH)_VERSION")
string(REGEX MATCHALL "[0-9]+" version_parts "${version_lines}")
list(JOIN version_parts "." version)

# digiKam's interfaces change between releases under the same identifier. Linking to the versioned libraries makes
# another release skip the plugin rather than crash in it.
foreach(part core database gui)
    find_library(digikam_${part} NAMES libdigikam${part}.so.${version} PATH_SUFFIXES digikam NO_CACHE)
    if(NOT digikam_${part})
        message(FATAL_ERROR "This source is digiKam ${version}, which is not installed. Get the source of your release.")
    endif()
    list(APPEND digikam_libraries ${digikam_${part}})
endforeach()

find_package(Qt6 REQUIRED COMPONENTS Concurrent Sql Widgets)

# The headers that digiKam's own build generates. The optional features change no class that the plugin uses.
set(generated "${CMAKE_CURRENT_BINARY_DIR}/generated")
file(CONFIGURE OUTPUT "${generated}/digikam_config.h" CONTENT "")
file(CONFIGURE OUTPUT "${generated}/digikam_core_export.h" CONTENT "#define DIGIKAM_EXPORT Q_DECL_IMPORT\n")
file(CONFIGURE OUTPUT "${generated}/digikam_database_export.h" CONTENT "#define DIGIKAM_DATABASE_EXPORT Q_DECL_IMPORT\n")
file(CONFIGURE OUTPUT "${generated}/digikam_gui_export.h" CONTENT "#define DIGIKAM_GUI_EXPORT Q_DECL_IMPORT\n")

# digiKam's headers include each other by bare name.
file(GLOB_RECURSE headers "${DIGIKAM_SOURCE_DIR}/core/app/utils/*.h" "${DIGIKAM_SOURCE_DIR}/core/libs/*.h")
list(FILTER headers INCLUDE REGEX "/core/(app/utils|libs/(album|database|dplugins|metadataengine))/")
list(TRANSFORM headers REPLACE "/[^/]*$" "" OUTPUT_VARIABLE header_folders)
list(REMOVE_DUPLICATES header_folders)

add_library(Generic_Eventrec_Plugin MODULE bridge.cpp catalogue.cpp panel.cpp plugin.cpp session.cpp)
set_target_properties(Generic_Eventrec_Plugin PROPERTIES AUTOMOC ON PREFIX "" UNITY_BUILD ON)
target_compile_features(Generic_Eventrec_Plugin PRIVATE cxx_std_17)
target_compile_options(Generic_Eventrec_Plugin PRIVATE -Wall -Wextra)
target_include_directories(Generic_Eventrec_Plugin SYSTEM PRIVATE "${generated}" ${header_folders})
target_link_libraries(Generic_Eventrec_Plugin PRIVATE Qt6::Concurrent Qt6::Sql Qt6::Widgets ${digikam_libraries})
target_link_options(Generic_Eventrec_Plugin PRIVATE LINKER:--no-undefined)
