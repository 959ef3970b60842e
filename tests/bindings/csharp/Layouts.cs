using System;
using System.Collections.Generic;
using System.Linq;
using System.Reflection;
using System.Runtime.InteropServices;
using System.Text.RegularExpressions;
using Replay;

/// <summary>Prints C that compiles with replay.h only if the binding's declarations agree with it.</summary>
public static class Layouts
{
    private static readonly Dictionary<Type, string> Numbers = new Dictionary<Type, string>
    {
        [typeof(int)] = "int", [typeof(uint)] = "uint32_t", [typeof(long)] = "int64_t", [typeof(ulong)] = "uint64_t",
        [typeof(UIntPtr)] = "size_t", [typeof(void)] = "void",
    };

    public static void Print()
    {
        Type native = typeof(Game).Assembly.GetType("Replay.Native");
        Require($"REPLAY_ABI_VERSION == {native.GetField("AbiVersion").GetValue(null)}", "the version");
        foreach (Type type in native.GetNestedTypes())
        {
            if (type.IsValueType) PrintStruct(type);
            else PrintCall(type.Name, type.GetMethod("Invoke"));
        }
    }

    private static void PrintStruct(Type type)
    {
        Require($"sizeof({type.Name}) == {Marshal.SizeOf(type)}", type.Name);
        foreach (FieldInfo field in type.GetFields())
        {
            string name = type.Name + "." + field.Name;
            Require($"offsetof({type.Name}, {field.Name}) == {Marshal.OffsetOf(type, field.Name)}", name);
            Require(HasType($"(({type.Name}*)0)->{field.Name}", field.FieldType), name);
        }
    }

    // The compiler refuses a call with the wrong number of arguments, or with one that it must narrow.
    private static void PrintCall(string name, MethodInfo method)
    {
        string function = Regex.Replace(name, "^(host|plugin|recorder_setup)_", "((replay_$1*)0)->");
        if (name == "replay_call") function = "((replay_call)0)";
        var arguments = method.GetParameters().Select((each, i) => $"a{i}");
        var parameters =
            method.GetParameters().Select((each, i) => $"{InC(each.ParameterType)} a{i}").DefaultIfEmpty("void");
        string call = $"{function}({string.Join(", ", arguments)})";
        Console.WriteLine($"void call_{name}({string.Join(", ", parameters)}) {{ {call};");
        Require(HasType(call, method.ReturnType), name);
        Console.WriteLine("}");
    }

    private static string InC(Type type) => Numbers.ContainsKey(type) ? Numbers[type] : "void*";

    private static string HasType(string expression, Type type) =>
        type.IsPointer || type == typeof(IntPtr)
            ? $"__builtin_classify_type({expression}) == __builtin_classify_type((void*)0)"
            : $"__builtin_types_compatible_p(__typeof__({expression}), {(type.IsNested ? type.Name : InC(type))})";

    private static void Require(string condition, string name) =>
        Console.WriteLine($"_Static_assert({condition}, \"{name}\");");
}
