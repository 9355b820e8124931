// Prints a C file that compiles only if the binding's structs, enums and imports agree with the headers.
using System;
using System.Collections.Generic;
using System.Linq;
using System.Reflection;
using System.Runtime.InteropServices;
using System.Text.RegularExpressions;
using Plaza;

static class Layout
{
    const BindingFlags Members = BindingFlags.Instance | BindingFlags.Public | BindingFlags.NonPublic;

    // Those that are not "plaza_" and their own name. An enum's is the prefix of its values.
    static readonly Dictionary<string, string> Renamed = new Dictionary<string, string>
    {
        ["PlazaId"] = "plaza_id", ["PlazaEvent"] = "plaza_event", ["AvatarPose"] = "plaza_pose",
        ["AvatarState"] = "plaza_avatar", ["AvatarAction"] = "plaza_action", ["Steering"] = "plaza_input",
        ["ParkHit"] = "plaza_hit", ["Placement"] = "plaza_transform", ["JointPose"] = "plaza_joint",
        ["Status"] = "plaza_err", ["IdKind"] = "plaza_id", ["ClientState"] = "plaza_client", ["AvatarFlags"] = "plaza_avatar",
        ["EventKind"] = "plaza_event", ["PlacedReason"] = "plaza_placed", ["ZoneReason"] = "plaza_zone",
        ["RestartReason"] = "plaza_restart", ["ActionEnd"] = "plaza_action", ["FieldType"] = "plaza_field",
        ["SayScope"] = "plaza_say", ["HoldingKind"] = "plaza_holding", ["RelationKind"] = "plaza_relation",
        ["ActionFlags"] = "plaza_action", ["FixtureKind"] = "plaza_fixture", ["RigList"] = "plaza_rig",
        ["DriveFlags"] = "plaza_drive", ["CharacterFlags"] = "plaza_character", ["TrackedParts"] = "plaza_tracked",
        ["ShownFlags"] = "plaza_shown", ["BodyForm"] = "plaza_form", ["BodyUses"] = "plaza_can",
        ["StanceKind"] = "plaza_stance", ["MovementMode"] = "plaza_mode",
    };

    static string Snake(string name) => Regex.Replace(name, "(?<=.)[A-Z]", "_$0").ToLowerInvariant();
    static string InC(Type type) => Renamed.TryGetValue(type.Name, out string name) ? name : "plaza_" + Snake(type.Name);
    static bool IsPointer(Type type) => type.IsPointer || type == typeof(IntPtr);
    static bool IsReal(Type type) => type == typeof(float) || type == typeof(double);
    static int SizeOf(Type type) => IsPointer(type) ? IntPtr.Size : Marshal.SizeOf(type.IsEnum ? typeof(int) : type);
    static void Require(string condition) => Console.WriteLine($"_Static_assert({condition}, \"{condition}\");");

    static void CheckEnum(Type type)
    {
        foreach (object value in Enum.GetValues(type))
            Require($"{(InC(type) + "_" + Snake(value.ToString())).ToUpperInvariant().Replace("ERR_OK", "OK")} == {(int)value}");
    }

    static void CheckStruct(Type type)
    {
        Require($"sizeof({InC(type)}) == {SizeOf(type)}");
        if (type == typeof(PlazaId)) return;
        foreach (FieldInfo field in type.GetFields(Members))
        {
            string name = Snake(field.Name), member = $"(({InC(type)} *)0)->{name}";
            Require($"offsetof({InC(type)}, {name}) == {Marshal.OffsetOf(type, field.Name)}");
            Require($"sizeof {member} == {SizeOf(field.FieldType)}");
            Require($"_Generic({member}, float: 1, double: 1, default: 0) == {(IsReal(field.FieldType) ? 1 : 0)}");
        }
    }

    // An argument that only a parameter of the same kind takes without a warning.
    static string Argument(Type type)
    {
        Type target = type.GetElementType();
        if (target != null && target.Namespace == "Plaza" && !target.IsPointer) return $"({InC(target)} *)any";
        if (IsPointer(type)) return "any";
        if (IsReal(type)) return "0.5F";
        return type.IsPrimitive || type.IsEnum ? SizeOf(type) == 8 ? "INT64_MAX" : "INT32_MAX" : $"({InC(type)}){{0}}";
    }

    static void CheckImport(MethodInfo import)
    {
        Marshal.Prelink(import);
        string call = $"{import.Name}({string.Join(", ", import.GetParameters().Select(each => Argument(each.ParameterType)))})";
        if (import.ReturnType != typeof(void)) Require($"sizeof {call} == {SizeOf(import.ReturnType)}");
        Console.WriteLine($"{call};");
    }

    static void Main()
    {
        Assembly binding = typeof(PlazaClient).Assembly;
        Console.WriteLine("#include <stddef.h>\n#include <plaza/enet.h>\n#include <plaza/life.h>\n#include <plaza/play.h>");
        Console.WriteLine("#include <plaza/query.h>\n#include <plaza/rig_file.h>\nvoid check(void *any) {");
        foreach (Type type in binding.GetTypes().Where(each => each.IsValueType && !each.IsNested))
        {
            if (type.IsEnum) CheckEnum(type);
            else CheckStruct(type);
        }
        foreach (MethodInfo import in binding.GetType("Plaza.Native").GetMethods(BindingFlags.Static | BindingFlags.Public))
            CheckImport(import);
        Console.WriteLine("}");
    }
}
