using System;
using System.Collections;
using System.Collections.Concurrent;
using System.Collections.Generic;
using System.Collections.ObjectModel;
using System.Linq;
using System.Reflection;

namespace Replay
{
    /// <summary>Refuses a collection that is more than its elements, since only those are written.</summary>
    internal sealed class CollectionCheck
    {
        private const string Remedy = "; store an array or a List, and build the collection from that in Load";

        /// <summary>Each of these is the same again when it is filled with its elements.</summary>
        public static readonly Type[] Lists =
        {
            typeof(List<>), typeof(Queue<>), typeof(Stack<>), typeof(LinkedList<>), typeof(ConcurrentQueue<>),
            typeof(ConcurrentStack<>), typeof(Collection<>), typeof(ReadOnlyCollection<>),
            typeof(ObservableCollection<>),
        };
        // So is each of these, if it has the default comparer.
        private static readonly Type[] Keyed =
        {
            typeof(HashSet<>), typeof(SortedSet<>), typeof(Dictionary<,>), typeof(SortedDictionary<,>),
            typeof(SortedList<,>), typeof(ConcurrentDictionary<,>),
        };

        /// <summary>Whether the collection is the same again when it is filled with its elements.</summary>
        public readonly bool IsKnown;
        private readonly Type declared;
        private readonly Type made;
        private readonly PropertyInfo comparer;
        private readonly object defaultComparer;
        private readonly object ordinalComparer;

        /// <summary>A field of the declared type is read back as an instance of made.</summary>
        public CollectionCheck(Type declared, Type made)
        {
            this.declared = declared;
            this.made = made;
            if (IsOneOf(made, Keyed)) comparer = made.GetProperty("Comparer");
            IsKnown = made.IsArray || IsOneOf(made, Lists) || comparer != null;
            if (comparer == null) return;
            defaultComparer = comparer.GetValue(Activator.CreateInstance(made));
            // Strings are equal by their ordinals anyway, but are sorted by culture.
            bool sorts = comparer.PropertyType.GetGenericTypeDefinition() == typeof(IComparer<>);
            ordinalComparer = sorts ? null : StringComparer.Ordinal;
        }

        public static bool IsOneOf(Type type, params Type[] generics) =>
            type.IsGenericType && generics.Contains(type.GetGenericTypeDefinition());

        public void Check(object value, Purpose purpose)
        {
            if (purpose == Purpose.Compare) return;
            Type actual = value.GetType();
            if ((object)actual != (object)made && !actual.IsArray) CheckOtherType(actual, purpose);
            if (purpose != Purpose.Load) return;
            if (!IsKnown) throw new JsonFault($"a {made.Name} cannot be read back exactly{Remedy}");
            if (comparer == null) return;
            object own = comparer.GetValue(value);
            if (own.Equals(defaultComparer) || own.Equals(ordinalComparer)) return;
            throw new JsonFault($"the {made.Name} has a comparer, which it would lose in a load{Remedy}");
        }

        private void CheckOtherType(Type actual, Purpose purpose)
        {
            // The compiler's iterators, whose names start so, hold nothing that outlasts a loop.
            bool isGamesOwn = !Codec.IsOfTheRuntime(actual) && actual.Name[0] != '<';
            if (isGamesOwn && HasOwnFields(actual))
            {
                throw new JsonFault($"a {actual.Name} has fields besides its elements, which would not be hashed; " +
                                    "keep them and the collection side by side in a class");
            }
            // Through an interface, one of the runtime's sequences is as good as another.
            bool isSequence = declared.IsInterface && comparer == null && !isGamesOwn &&
                              !IsOneOf(actual, Keyed) && !typeof(IDictionary).IsAssignableFrom(actual);
            if (purpose == Purpose.Load && !isSequence)
            {
                throw new JsonFault($"a {actual.Name} would be read back as a {made.Name}; declare its own type");
            }
        }

        private static bool HasOwnFields(Type type) =>
            FieldsCodec.FieldsOf(type).Any(each => !each.IsNotSerialized && !Codec.IsOfTheRuntime(each.DeclaringType));
    }
}
